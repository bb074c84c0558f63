"""JSON Lines and JSON: finding the objects in a file, and the product's own records."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any

from annotate.formats import limits
from annotate.formats.arguments import build_argument, fields_as_text
from annotate.formats.columns import assign_roles, candidates, layout_of
from annotate.formats.context import Context
from annotate.formats.essays.drafts import essay_from_fields
from annotate.formats.files.sources import Source
from annotate.formats.files.streams import chunks, lines_in
from annotate.formats.layouts import Shape, as_json, json_lines
from annotate.formats.records import Record
from annotate.formats.remedies import Remedy
from annotate.formats.report import FaultError, Report
from annotate.formats.tables.grids import Grid
from annotate.formats.tables.wrappers import records_in
from annotate.formats.values import (
    Written,
    as_kept_text,
    as_object,
    check_depth,
    storable,
    too_deep,
    unix_lines,
)
from annotate.wording import _, quote

JsonObject = dict[str, Any]
_VALUE_START = re.compile(r"[^\s,]")
_NOT_DATA = re.compile(r"^[ \t]*+(//.*+|```\w*+[ \t]*+)$", re.MULTILINE)
_FILLED_LINE = re.compile(r"^[ \t]*+\S.*", re.MULTILINE)
_LONGEST_REMARK = 10_000
_OPENING = re.compile(r'\ufeff?\s*(\[\s*)?\{\s*"[^"]*"\s*:')


def _object(pairs: list[tuple[str, Any]]) -> JsonObject:
    value = dict(pairs)
    if len(value) < len(pairs):
        key = Counter(key for key, _each in pairs).most_common(1)[0][0]
        raise FaultError(_("the key {key} is given twice", key=quote(key)))
    return value


_DECODER = json.JSONDecoder(parse_float=Written, object_pairs_hook=_object)


def recognises(text: str) -> bool:
    """Whether a file with some other ending holds JSON."""
    return bool(_OPENING.match(text[:200]))


def read_objects(source: Source, context: Context) -> Iterator[tuple[int, JsonObject]]:
    """Each object with its line, from one object a line, a list, or an object around a list."""
    parts = _without_remarks(context.text_parts(source))
    start = ""
    for part in parts:
        start += part
        if part.strip():
            break
    head = [line[0].rstrip() for line in islice(_FILLED_LINE.finditer(start), 2)]
    if not start.strip():
        raise FaultError(_("the file is empty"))
    first = start.lstrip()[0]
    has_whole_line = any(line[:1] == "{" and line.rstrip(",").endswith("}") for line in head)
    is_document = first == "[" or (first == "{" and not has_whole_line)
    is_whole_file = first == "{" and (is_document or len(head) == 1)
    text = chain([start], parts)
    for line, value in _as_document(text) if is_document else _by_line(lines_in(text)):
        with context.report.catching(source.name, line):
            if isinstance(value, FaultError):
                raise value
            check_depth(value)
            for each in records_in(value, context.options, is_whole_file=is_whole_file):
                yield line, as_object(each, _("a record"))


def _not_json(error: Exception, text: str) -> FaultError:
    if isinstance(error, RecursionError):
        return too_deep()
    if isinstance(error, FaultError):
        return error
    reason = getattr(error, "msg", str(error)[:50]).removesuffix(" at").removesuffix(" starting")
    return FaultError(_("it is not JSON ({reason}): {text}", reason=reason, text=quote(text)))


def _by_line(lines: Iterable[str]) -> Iterator[tuple[int, object]]:
    for number, line in enumerate(lines, start=1):
        if line.strip():
            line = line.strip().lstrip("\ufeff").removesuffix(",")
            try:
                yield number, _DECODER.decode(line)
            except (ValueError, RecursionError) as error:
                yield number, _not_json(error, line)


def _as_document(parts: Iterator[str]) -> Iterator[tuple[int, object]]:
    """A list's values are decoded one by one, with their lines, and never all held at once."""
    text, line, start, end, in_list = "", 1, 0, 0, False
    while True:
        if found := _VALUE_START.search(text, end):
            line += text.count("\n", start, found.start())
            start, end = found.span()
            if found[0] == ("]" if in_list else "["):
                in_list = not in_list
                continue
            try:
                value, end = _DECODER.raw_decode(text, start)
            except (ValueError, RecursionError) as error:
                end = start
                if not (_may_go_on(error, text) and (more := _more(parts, len(text) - start))):
                    at = getattr(error, "pos", start)
                    fault = _not_json(error, text[at : at + 61].partition("\n")[0])
                    raise FaultError(
                        *fault.causes, line=line + text.count("\n", start, at)
                    ) from None
            else:
                yield line, value
                continue
        elif not (more := _more(parts, 1)):
            break
        text, start, end = text[start:] + more, 0, end - start
    if in_list:
        cause = _("it is not JSON: the list never ends, so it was cut short")
        raise FaultError(cause, line=line + text[start:].rstrip().count("\n"))


def _may_go_on(error: Exception, text: str) -> bool:
    """Whether the value failed only because the rest of it is yet to be read."""
    if not isinstance(error, json.JSONDecodeError):
        return False
    return error.msg.startswith("Unterminated") or len(text[error.pos :].rstrip()) < 20


def _more(parts: Iterator[str], least: int) -> str:
    """Asking for as much again keeps a long value from being decoded over and over."""
    taken, size = [], 0
    while size < least and (part := next(parts, None)) is not None:
        taken.append(part)
        size += len(part)
    return "".join(taken)


def _without_remarks(parts: Iterable[str]) -> Iterator[str]:
    """The text with \\n for line ends, and with no comments or fences on lines of their own."""
    rest, goes_on = "", False
    for part in parts:
        text = rest + part
        cut = max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1
        if not cut and len(text) > _LONGEST_REMARK:
            cut = len(text.rstrip("\r"))
        text, rest = unix_lines(text[:cut]), text[cut:]
        if text:
            # Where a line goes on from the part before, a first character shields it.
            yield _NOT_DATA.sub("", "." * goes_on + text)[goes_on:]
            goes_on = not text.endswith("\n")
    yield _NOT_DATA.sub("", "." * goes_on + unix_lines(rest))[goes_on:]


def as_grid(source: Source, context: Context) -> Grid:
    """The objects as a table with a column for each key, for the choices that only tables take."""
    unreported = Context(context.options, Report())
    names: dict[str, None] = {}
    for line, value in read_objects(source, unreported):
        names.update(dict.fromkeys(value))
        if len(names) > limits.COLUMNS:
            raise FaultError(_("there are more columns than {n}", n=limits.COLUMNS), line=line)

    def lines() -> Iterator[tuple[int, list[str] | FaultError]]:
        for line, value in read_objects(source, context):
            try:
                yield line, [as_kept_text(value.get(name), name) for name in names]
            except FaultError as error:
                yield line, error

    return Grid(source.name, lines(), names=list(names))


class Keys:
    """Sorts the keys of a file's objects into roles and kept columns, as a header would."""

    def __init__(self, file: str, context: Context) -> None:
        self._file = file
        self._context = context
        self._schema = context.schema
        self._known: dict[tuple[str, ...], dict[str, str]] = {}

    def split(self, value: Mapping[str, Any]) -> tuple[JsonObject, dict[str, str]]:
        keys = tuple(value)
        if (roles := self._known.get(keys)) is None:
            roles = self._known[keys] = self._roles(value)
        if not any(role in roles for role in self._schema.needs):
            raise FaultError(
                _("there is no text among the keys {keys}", keys=quote(", ".join(keys), 120)),
                remedies=[Remedy("columns", key="text")],
            )
        used = [key for role, key in roles.items() if role != "respondent"]
        if "calibrated_scores" in value:  # `predict` wrote these, about its scores.
            used += ["calibrated", "calibrated_scores"]
        kept = {key: as_kept_text(each, key) for key, each in value.items() if key not in used}
        fields = {role: value[key] for role, key in roles.items()}
        return fields, {key: text for key, text in kept.items() if text}

    def _roles(self, value: Mapping[str, Any]) -> dict[str, str]:
        keys = list(value)
        if len(keys) > limits.COLUMNS:
            raise FaultError(_("there are more columns than {n}", n=limits.COLUMNS))
        storable("".join(keys), _("a key"))
        found = candidates(
            keys, self._schema, self._context.options.choices_for(self._file).columns
        )
        if "labelled" in found and "concepts" in value and not self._context.essays:
            found["concepts"] = [keys.index("concepts")]
        if "answers" in value and self._context.options.own_questions:
            found["answers"] = [keys.index("answers")]
        if not self._known:
            examples = [str(each or "") for each in value.values()]
            self._context.report.tables.append(layout_of(self._file, keys, found, examples))
            self._known[()] = {}
        return {role: keys[index] for role, index in assign_roles(keys, found).items()}


def record_from(value: JsonObject, keys: Keys, context: Context, file: str, line: int) -> Record:
    fields, extra = keys.split(value)
    if context.essays:
        return essay_from_fields(fields, extra, context, file, line)
    return build_argument(fields_as_text(fields, context), extra, context, file, line)


def write(records: Iterable[Record], shape: Shape) -> Iterator[bytes]:
    return map(json_lines, chunks(as_json(record, shape) for record in records))
