"""What project some files call for, judged by reading their first records in each way."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from itertools import islice, takewhile
from pathlib import Path
from statistics import median

import chardet
import stopwordsiso

from annotate.exchange.imports.surveys import proposed_questions
from annotate.formats.columns import ARGUMENTS, candidates
from annotate.formats.reader import Reading, ReadOptions, stream_records
from annotate.formats.report import FaultError, Report
from annotate.scheme.presets import FROM_DATA, SCHEMES
from annotate.scheme.schemes import Scheme
from annotate.wording import _

FIRST_RECORDS = {"essays": 50, "arguments": 500}
# Texts are essays if half of them have this many characters, or this many lines.
ESSAY_CHARACTERS, ESSAY_LINES = 800, 3
# A rare answer with two concepts may be a slip, or a name with a semicolon in it.
SHARE_WITH_SEVERAL = 0.02
# With less text than this, the counts of letters often point to the wrong language.
TELLING_CHARACTERS = 500
# Those whose common words are counted as well, the likelier first.
_LIKELY_LANGUAGES = ("en", "es", "fr", "de", "pt", "it")
USUAL_SCHEME = next(iter(SCHEMES))
_ENDINGS = re.compile(r"(\.[a-z][a-z0-9]{1,6})?(\.gz)?$", re.IGNORECASE)
# What Qualtrics adds to a survey's name, and a browser to a second download.
_ADDED = re.compile(r"_\w+[ +]\d+,[ +]\d{4}_[\d.]+$| ?\(\d+\)$")


@dataclass(frozen=True)
class Guess:
    kind: str
    language: str
    scheme: str | None = None
    several_concepts: bool = False
    # The column that holds essays, where its name does not say so.
    columns: dict[str, str] = field(default_factory=dict)


def name_for(files: Sequence[str]) -> str:
    """From what the files' names have in common. It may be empty."""
    stems = [_ADDED.sub("", _ENDINGS.sub("", name, count=1)) for name in files]
    letters = zip(*stems, strict=False)
    common = "".join(each[0] for each in takewhile(lambda each: len(set(each)) == 1, letters))
    if len(set(stems)) > 1:
        common = common.rstrip("0123456789") if len(common) > 3 else ""
    name = " ".join(re.sub(r"[_+]|(?<!\d)-|-(?!\d)", " ", common).split())[:200]
    return name[:1].upper() + name[1:]


def guess(paths: Sequence[Path], usual_language: str = "en") -> Guess:
    language = partial(_language_of, usual=usual_language)
    essays = _first(paths, ReadOptions(kind="essays", scheme=Scheme(), grows_scheme=True))
    if any(essay.spans for essay in essays.essays):
        return Guess("essays", language(essays), _scheme_for(paths, essays))
    as_answers = ReadOptions(kind="arguments", several=True)
    answers = _first(paths, as_answers)
    has_spans = _says(answers, _("it has spans, which belong in a project of essays"))
    has_documents = _says(answers, _("this format holds essays, but the project holds arguments"))
    is_prose = has_documents or (essays.records and not answers.records)
    if has_spans or (is_prose and not essays.report.tables):
        # The annotations may all be among the faults.
        is_annotated = has_spans or any(f.file.lower().endswith(".ann") for f in essays.faults)
        return Guess("essays", language(essays), FROM_DATA if is_annotated else USUAL_SCHEME)
    if _names_essays(essays) or (essays.report.tables and _are_long(essays)):
        return Guess("essays", language(essays), USUAL_SCHEME)
    if questions := proposed_questions([asdict(table) for table in answers.report.tables]):
        answers = _first(paths, replace(as_answers, text_columns=questions))
    if len(questions) <= 1 and _are_long(answers):
        columns = {"text": questions[0]} if questions else {}
        return Guess("essays", language(answers), USUAL_SCHEME, columns=columns)
    return Guess("arguments", language(answers), several_concepts=_has_sets(answers))


class _Enough(Exception):
    pass


class _ShortReport(Report):
    """Ends a reading that finds only faults, which the count of records never would."""

    def add(self, error: FaultError, file: str, line: int | None = None) -> None:
        super().add(error, file, line)
        if len(self.faults) >= max(FIRST_RECORDS.values()):
            raise _Enough


def _first(paths: Sequence[Path], options: ReadOptions) -> Reading:
    reading = Reading([], _ShortReport())
    records = stream_records(paths, options, reading.report)
    with suppress(_Enough):
        reading.records.extend(islice(records, FIRST_RECORDS[options.kind]))
    return reading


def _are_long(reading: Reading) -> bool:
    texts = [record.text.strip() for record in reading.records]
    return bool(texts) and (
        median(map(len, texts)) >= ESSAY_CHARACTERS
        or median(len(re.findall(r".+", text)) for text in texts) >= ESSAY_LINES
    )


def _names_essays(essays: Reading) -> bool:
    """A column is headed "essay", or the like, as none of arguments would be."""
    names = [table.roles["text"] for table in essays.report.tables if "text" in table.roles]
    return any("text" not in candidates([name], ARGUMENTS, {}) for name in names)


def _says(reading: Reading, cause: str) -> bool:
    return any(fault.cause.endswith(cause) for fault in reading.faults)


def _has_sets(answers: Reading) -> bool:
    sizes = [len(each.concept_set) for each in answers.arguments if each.concept_set]
    return sum(size > 1 for size in sizes) > SHARE_WITH_SEVERAL * len(sizes)


def _scheme_for(paths: Sequence[Path], essays: Reading) -> str:
    """A preset only if the essays use all of its types, and nothing that it lacks."""
    found = _types_in(essays)
    for name, preset in SCHEMES.items():
        if len(preset.labels) == len(found):
            again = _first(paths, ReadOptions(kind="essays", scheme=preset))
            if _types_in(again) == set(preset.labels) and len(again.faults) <= len(essays.faults):
                return name
    return FROM_DATA


def _types_in(reading: Reading) -> set[str]:
    return {span.label for essay in reading.essays for span in essay.spans}


def _language_of(reading: Reading, usual: str) -> str:
    """Empty if there is no text to tell by. A tie goes to the `usual` language."""
    text = " ".join(record.text[:300] for record in reading.records)[:20_000]
    by_letters = chardet.detect(text.encode())["language"] or ""
    words = re.findall(r"[^\W\d]+", text.lower())
    common = {}
    for code in (usual, by_letters, *_LIKELY_LANGUAGES):
        own = stopwordsiso.stopwords(code)
        common[code] = sum(word in own for word in words)
    best = max(common, key=common.__getitem__)
    if len(text) >= TELLING_CHARACTERS:
        # Answers of a word or two mislead the counts of letters, however many there are.
        is_misled = stopwordsiso.has_lang(by_letters) and not common[by_letters]
        return best if is_misled and common[best] > len(words) / 10 else by_letters
    if common[best]:
        return best
    return "" if text.isascii() else by_letters
