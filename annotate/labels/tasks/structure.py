from collections.abc import Hashable, Mapping
from itertools import pairwise
from typing import Any

from django.utils.translation import gettext_lazy as _

from annotate.corpus.models import Item
from annotate.labels.tasks.base import Answer, InvalidAnswer, Task, an_object, one_of

LABELS = {"MajorClaim": _("Major claim"), "Claim": _("Claim"), "Premise": _("Premise")}
STANCES = {"For": _("For"), "Against": _("Against")}
RELATIONS = {"supports": _("supports"), "attacks": _("attacks")}


class StructureTask(Task):
    """{"spans": [{"id", "start", "end", "label", "stance"}],
    "relations": [{"source", "target", "label"}]}, as `clean_structure` leaves them."""

    name = "structure"
    title = _("Structure")
    kind = "essays"

    def clean(self, answer: Any, item: Item) -> Answer:
        structure = clean_structure(answer, item.text)
        if not item.project.asks_stances:
            structure["spans"] = [{**span, "stance": None} for span in structure["spans"]]
        if not item.project.asks_relations:
            structure["relations"] = []
        return structure

    def comparable(self, answer: Answer) -> Hashable:
        places = {span["id"]: (span["start"], span["end"]) for span in answer["spans"]}
        spans = ((places[s["id"]], s["label"], s.get("stance")) for s in answer["spans"])
        links = (
            (places[r["source"]], places[r["target"]], r["label"]) for r in answer["relations"]
        )
        return tuple(sorted(spans)), tuple(sorted(links))

    def describe(self, answer: Answer, concept_names: Mapping[int, str]) -> str:
        labels = [span["label"] for span in answer["spans"]]
        counts = (f"{title}: {labels.count(label)}" for label, title in LABELS.items())
        return " · ".join(counts)


def clean_structure(answer: Any, text: str) -> Answer:
    """Check spans and relations against the text; order the spans and name them T1, T2, ...

    Offsets are half-open, in code points. A span that quotes its `text` must quote it exactly.
    """
    answer = an_object(answer, "structure")
    spans = [_clean_span(span, text) for span in _a_list(answer.get("spans"), "spans")]
    spans.sort(key=lambda span: span["start"])
    for first, second in pairwise(spans):
        if second["start"] < first["end"]:
            raise InvalidAnswer(
                _("The spans at %(first)s and %(second)s overlap.")
                % {"first": _place(first), "second": _place(second)}
            )
    named = [(span["id"], n) for n, span in enumerate(spans, 1) if span["id"] is not None]
    numbers = dict(named)
    if len(numbers) < len(named):
        raise InvalidAnswer(_("Two spans have the same id."))
    relations = _clean_relations(_a_list(answer.get("relations", []), "relations"), numbers)
    return {
        "spans": [{**span, "id": f"T{number}"} for number, span in enumerate(spans, 1)],
        "relations": relations,
    }


def _a_list(value: Any, what: str) -> list[Any]:
    if not isinstance(value, list):
        raise InvalidAnswer(_("%(what)s must be a list.") % {"what": what})
    return value


def _place(span: dict[str, Any]) -> str:
    return f"{span.get('start')!a:.20}–{span.get('end')!a:.20}"


def _an_id(value: Any) -> str | None:
    return None if value is None else str(value)


def _clean_span(span: Any, text: str) -> dict[str, Any]:
    span = an_object(span, "span")
    start, end, where = span.get("start"), span.get("end"), {"place": _place(span)}
    if type(start) is not int or type(end) is not int or not 0 <= start < end <= len(text):
        raise InvalidAnswer(_("The span at %(place)s is empty or outside the text.") % where)
    if span.get("text", text[start:end]) != text[start:end]:
        raise InvalidAnswer(_("The selected text is not what stands at %(place)s.") % where)
    label = one_of(span.get("label"), list(LABELS), "label")
    stance = span.get("stance")
    if stance is not None and label != "Claim":
        raise InvalidAnswer(_("The span at %(place)s has a stance but is not a claim.") % where)
    return {
        "id": _an_id(span.get("id")),
        "start": start,
        "end": end,
        "label": label,
        "stance": None if stance is None else one_of(stance, list(STANCES), "stance"),
    }


def _clean_relations(relations: list[Any], numbers: dict[Any, int]) -> list[dict[str, str]]:
    links: dict[tuple[int, int], str] = {}
    for relation in relations:
        relation = an_object(relation, "relation")
        label = one_of(relation.get("label"), list(RELATIONS), "label")
        source, target = (numbers.get(_an_id(relation.get(end))) for end in ("source", "target"))
        if source is None or target is None or source == target:
            raise InvalidAnswer(_("A relation must join two different spans, by their ids."))
        if links.setdefault((source, target), label) != label:
            raise InvalidAnswer(_("A span can't both support and attack the same span."))
    return [
        {"source": f"T{source}", "target": f"T{target}", "label": label}
        for (source, target), label in sorted(links.items())
    ]
