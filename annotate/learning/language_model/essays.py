"""Asking for an essay's components and links, under any scheme."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from annotate.corpus.models import Item, Project
from annotate.labels.tasks import Answer, Task
from annotate.learning.examples import Example, Text
from annotate.learning.language_model.faults import Fault
from annotate.learning.language_model.prompts import (
    NO_SCORE,
    TEXT,
    Ask,
    Prompter,
    Schema,
    defined,
    line_for,
    list_of,
    name_among,
    object_of,
    prompt_for,
    room_for_a_part,
    shaped,
    spelled,
)
from annotate.learning.language_model.quotations import Place, find_quotations
from annotate.learning.suggesters.contract import Proposal
from annotate.scheme.structures import Relation, Span, as_answer

# A weak model repeats itself until it is stopped.
_CHARACTERS_A_COMPONENT = 30
_NUMBER: Schema = {"type": "integer"}


class _Component(msgspec.Struct):
    quote: str
    type: str
    id: int | str | None = None
    stance: str | None = None
    attributes: dict[str, Any] | None = None


class _Link(msgspec.Struct):
    source: int | str
    target: int | str
    type: str


class _Reply(msgspec.Struct):
    components: list[_Component]
    links: list[_Link] | None = None


def parts_of(essay: Item | Text) -> list[list[Place]]:
    """Runs of paragraphs that each fit a prompt. A longer paragraph is cut after a sentence."""
    room, parts = room_for_a_part(), list[list[Place]]()
    piece = re.compile(rf".{{1,{room}}}(?:\Z|(?<=[.!?。]))|.{{1,{room}}}(?<=\s)|.{{{room}}}", re.S)
    for paragraph in essay.paragraphs:
        for match in piece.finditer(essay.text, *paragraph):
            if not parts or match.end() - parts[-1][0][0] > room:
                parts.append([])
            parts[-1].append(match.span())
    return parts


def _written(essay: Item | Text, part: Sequence[Place]) -> dict[str, str]:
    title = {"title": essay.title[:300]} if essay.title else {}
    return {**title, "text": "\n".join(essay.text[start:end] for start, end in part)}


class EssayPrompter(Prompter):
    def __init__(self, project: Project, task: Task) -> None:
        super().__init__(project, task)
        self.scheme, left_out = task.scheme.offered(), task.left_out(project)
        has_stances = any(each.takes_stance for each in self.scheme.components)
        self.stances = self.scheme.stances if has_stances and "stances" not in left_out else ()
        self.links = () if "relations" in left_out else self.scheme.links

    def propose(self, item: Item, examples: Sequence[Example], ask: Ask) -> Proposal | None:
        if not (self.scheme.components and (parts := parts_of(item))):
            return None
        question = self._question()
        shown = [self._example(each, part) for each in examples for part in parts_of(each.text)[:1]]
        spans, relations, quoted = list[Span](), list[Relation](), 0
        for part in parts:
            now = _written(item, part)
            most = 2 + len(now["text"]) // _CHARACTERS_A_COMPONENT
            schema, most_tokens = self._schema(most), 500 + len(now["text"])
            prompt = prompt_for(self.project, question, now, shown, schema, most_tokens)
            reply = shaped(ask(prompt), _Reply)
            found = dict(self._spans(item.text, part, reply.components[:most]))
            spans += found
            relations += self._relations({n: s for s, n in found.items()}, reply.links or ())
            quoted += len(reply.components)
        if quoted and not spans:
            raise Fault("misquoted")
        answer = self.task.clean(as_answer(spans, relations), item)
        scored = {key: [{**each, "score": NO_SCORE} for each in answer[key]] for key in answer}
        return Proposal(scored, NO_SCORE)

    def _question(self) -> str:
        scheme = self.scheme
        said = [
            f"Mark the components of the text's argument.\nTypes:\n{defined(scheme.components)}"
        ]
        fields = '"id": 1, 2, 3…, "quote": its exact words, "type": a type'
        if self.stances:
            takers = ", ".join(each.name for each in scheme.components if each.takes_stance)
            said.append(f"Stances, for {takers} only:\n{defined(self.stances)}")
            fields += ', "stance": a stance or null'
        for each in scheme.attributes:
            takers = ", ".join(each.types) or "any type"
            about = line_for(each.name, each.title, each.definition).removeprefix("- ")
            said.append(f"For {takers}, the attribute {about}\nIts values:\n{defined(each.values)}")
        if scheme.attributes:
            fields += ', "attributes": {each attribute: a value or null}'
        shape = f'"components": [{{{fields}}}]'
        if self.links:
            lines = (
                line_for(each.name, each.title, each.definition)
                + f" From {', '.join(each.sources) or 'any'} to {', '.join(each.targets) or 'any'}."
                for each in self.links
            )
            limit = "" if scheme.several_links else ", at most one from each component"
            said.append("\n".join([f"Types of links{limit}:", *lines]))
            shape += ', "links": [{"source": an id, "target": an id, "type": a type of link}]'
        said.append(
            f"Reply {{{shape}}}. List the components in the order of the text. Copy each quote "
            "letter for letter, from one paragraph. Quotes must not overlap."
        )
        return "\n\n".join(said)

    def _schema(self, most: int) -> Schema:
        component = {"id": _NUMBER, "quote": TEXT, "type": name_among(self.scheme.labels)}
        if self.stances:
            component["stance"] = name_among(self.scheme.stance_labels, or_null=True)
        if attributes := self.scheme.attributes:
            values = {each.name: name_among(each.value_names, or_null=True) for each in attributes}
            component["attributes"] = object_of(**values)
        fields = {"components": list_of(object_of(**component), 0, most)}
        if self.links:
            types = name_among(self.scheme.link_labels)
            link = object_of(source=_NUMBER, target=_NUMBER, type=types)
            fields["links"] = list_of(link, 0, 2 * most if self.scheme.several_links else most)
        return object_of(**fields)

    def _example(self, example: Example, part: Sequence[Place]) -> dict[str, Any]:
        answer, text = self.task.as_offered(example.answer), example.text.text
        inside = [s for s in answer["spans"] if part[0][0] <= s["start"] < s["end"] <= part[-1][1]]
        numbers = {span["id"]: number for number, span in enumerate(inside, 1)}
        reply: Answer = {
            "components": [
                {"id": numbers[s["id"]], "quote": text[s["start"] : s["end"]], "type": s["label"]}
                | ({"stance": s.get("stance")} if self.stances else {})
                | ({"attributes": s.get("attributes", {})} if self.scheme.attributes else {})
                for s in inside
            ]
        }
        if self.links:
            reply["links"] = [
                {"source": numbers[r["source"]], "target": numbers[r["target"]], "type": r["label"]}
                for r in answer["relations"]
                if r["source"] in numbers and r["target"] in numbers
            ]
        return {**_written(example.text, part), "answer": reply}

    def _spans(
        self, text: str, part: Sequence[Place], components: Sequence[_Component]
    ) -> Iterator[tuple[Span, str]]:
        """Each with the model's id for it. What the text or the scheme lacks is dropped."""
        labels = [spelled(each.type, self.scheme.labels) for each in components]
        if components and not any(labels):
            raise Fault("nonsense")
        quotes = [
            each.quote if label else "" for each, label in zip(components, labels, strict=True)
        ]
        rows = zip(components, labels, find_quotations(text, part, quotes), strict=True)
        for number, (said, label, place) in enumerate(rows, 1):
            if label and place:
                stances = self.stances if self.scheme.takes_stance(label) else ()
                stance = spelled(said.stance, (each.name for each in stances))
                attributes = {
                    each.name: value
                    for each in self.scheme.attributes_of(label)
                    if (value := spelled((said.attributes or {}).get(each.name), each.value_names))
                }
                span = Span(f"T{place[0]}", *place, label, stance, attributes)
                yield span, str(number if said.id is None else said.id)

    def _relations(self, spans: dict[str, Span], links: Sequence[_Link]) -> list[Relation]:
        """Those that an annotator could draw in the editor."""
        types, kept = {each.name: each for each in self.links}, dict[tuple[str, ...], Relation]()
        for said in links:
            source, target = spans.get(str(said.source)), spans.get(str(said.target))
            label = spelled(said.type, types)
            if not (source and target and label) or source is target:
                continue
            if types[label].joins(source.label, target.label):
                slot = [source.id, target.id if self.scheme.several_links else ""]
                slot.append(label if self.scheme.parallel_links and slot[1] else "")
                kept.setdefault(tuple(slot), Relation(source.id, target.id, label))
        return list(kept.values())
