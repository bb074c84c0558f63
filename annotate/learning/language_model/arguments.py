"""Asking about an argument: its concepts, a choice, or its normalised sentence."""

import re
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import msgspec
import stopwordsiso

from annotate.corpus.models import Concept, Item, Project
from annotate.labels.tasks import Answer, Task
from annotate.learning.examples import Example, Text
from annotate.learning.language_model.faults import Fault
from annotate.learning.language_model.nearest import by_likeness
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
from annotate.learning.suggesters.contract import Proposal
from annotate.names import fold
from annotate.scheme.concept_sets import concepts_in, set_answer
from annotate.scheme.terms import offered

_RUNNERS_UP, _MOST_CHOSEN = 4, 9
_LONGEST_PHRASE = 300
# By name.
Ids = Mapping[str, int]


def _written(text: Text | Item) -> dict[str, str]:
    typed = {"typed_concept": text.open_concept[:_LONGEST_PHRASE]} if text.open_concept else {}
    return {**typed, "text": text.text[: room_for_a_part()]}


def _now(item: Item) -> dict[str, str]:
    return {**({"topic": item.topic.name} if item.topic else {}), **_written(item)}


class _ConceptReply(msgspec.Struct, kw_only=True):
    runners_up: list[Any] | None = None


class _OneConcept(_ConceptReply):
    concept: str | None


class _SeveralConcepts(_ConceptReply):
    concepts: list[str]


class _Resolution(_ConceptReply):
    resolution: str
    concept: str | None = None


class _ConceptsPrompter(Prompter):
    question: str
    shape: type[_ConceptReply]

    def __init__(self, project: Project, task: Task) -> None:
        super().__init__(project, task)
        active = project.concepts.active().order_by("pk")
        self._concepts = cache(lambda topic_id: list(active.for_topic(topic_id)))
        self._search = cache(
            lambda topic_id: by_likeness(
                [f"{each.name} {each.description}" for each in self._concepts(topic_id)]
            )
        )

    @abstractmethod
    def _fields(self, ids: Ids) -> dict[str, Schema]: ...

    @abstractmethod
    def _as_reply(self, answer: Answer, names: list[str]) -> dict[str, Any]: ...

    @abstractmethod
    def _as_answer(self, reply: Any, ids: Ids, item: Item) -> tuple[Answer, list[int]]:
        """With its concepts in the model's order."""

    def propose(self, item: Item, examples: Sequence[Example], ask: Ask) -> Proposal | None:
        concepts, lines = self._listed(item, examples)
        if not concepts:
            return None
        ids, names = {c.name: c.pk for c in concepts}, {c.pk: c.name for c in concepts}
        shown = (
            {**_written(each.text), "answer": self._as_reply(each.answer, [names[n] for n in pks])}
            for each in examples
            if names.keys() >= set(pks := concepts_in(each.answer))
        )
        others = min(_RUNNERS_UP, len(ids) - 1)
        question = (
            f'The concepts:\n{lines}\n\n{self.question} Add "runners_up": a list of the {others} '
            "next likeliest concepts, best first. Copy the names exactly."
        )
        runners_up = list_of(name_among(ids), others, _RUNNERS_UP)
        schema = object_of(**self._fields(ids), runners_up=runners_up)
        most_tokens = 300 + 3 * max(map(len, ids))
        prompt = prompt_for(self.project, question, _now(item), shown, schema, most_tokens)
        reply = shaped(ask(prompt), self.shape)
        answer, chosen = self._as_answer(reply, ids, item)
        further = filter(None, (spelled(said, ids) for said in reply.runners_up or ()))
        ranked = list(dict.fromkeys([*chosen, *map(ids.__getitem__, further)]))
        ranking = [{"concept": pk, "score": NO_SCORE, "words": []} for pk in ranked]
        return Proposal(answer, NO_SCORE, ranking[: len(chosen) + _RUNNERS_UP + 1])

    def _listed(self, item: Item, examples: Sequence[Example]) -> tuple[list[Concept], str]:
        """Where all do not fit, the likeliest keep their definitions, and then their names."""
        concepts, room = self._concepts(item.topic_id), room_for_a_part() * 3 // 2
        lines = {each: line_for(each.name, each.description) for each in concepts}
        if sum(len(line) + 1 for line in lines.values()) > room:
            used = {pk for example in examples for pk in concepts_in(example.answer)}
            near = self._search(item.topic_id)(f"{item.open_concept} {item.text}")
            likeliest = sorted((concepts[n] for n in near), key=lambda each: each.pk not in used)
            whole, lines = lines, {}
            for each in likeliest:
                if len(line := line_for(each.name)) < room:
                    lines[each], room = line, room - len(line) - 1
            for each, line in lines.items():
                if (more := len(whole[each]) - len(line)) <= room:
                    lines[each], room = whole[each], room - more
        return list(lines), "\n".join(lines.values())


def _id_of(said: str | None, ids: Ids) -> int:
    if not (name := spelled(said, ids)):
        raise Fault("nonsense")
    return ids[name]


class ConceptPrompter(_ConceptsPrompter):
    question = (
        'Which concept does the text argue for? Reply {"concept": its name, or null if none fits}.'
    )
    shape = _OneConcept

    def _fields(self, ids: Ids) -> dict[str, Schema]:
        return {"concept": name_among(ids, or_null=True)}

    def _as_reply(self, answer: Answer, names: list[str]) -> dict[str, Any]:
        return {"concept": names[0] if names else None}

    def _as_answer(self, reply: _OneConcept, ids: Ids, item: Item) -> tuple[Answer, list[int]]:
        chosen = [] if reply.concept is None else [_id_of(reply.concept, ids)]
        return set_answer(chosen), chosen


class ConceptSetPrompter(_ConceptsPrompter):
    question = (
        'Which concepts does the text argue for? Reply {"concepts": a list of their names, '
        "which is empty if none fits}."
    )
    shape = _SeveralConcepts

    def _fields(self, ids: Ids) -> dict[str, Schema]:
        return {"concepts": list_of(name_among(ids), 0, _MOST_CHOSEN)}

    def _as_reply(self, answer: Answer, names: list[str]) -> dict[str, Any]:
        return {"concepts": names}

    def _as_answer(self, reply: _SeveralConcepts, ids: Ids, item: Item) -> tuple[Answer, list[int]]:
        chosen = list(dict.fromkeys(_id_of(said, ids) for said in reply.concepts))
        return set_answer(chosen), chosen


class OpenConceptPrompter(_ConceptsPrompter):
    question = (
        'The writer typed a concept of their own. Reply {"resolution": "mapped" if it means one '
        'of the concepts, "new" if it is a concept that the list lacks, or "unclassifiable" if it '
        'is no concept, "concept": the name of the one that it means, or else null}.'
    )
    shape = _Resolution

    def _fields(self, ids: Ids) -> dict[str, Schema]:
        resolutions = name_among(self.task.question.option_names)
        return {"resolution": resolutions, "concept": name_among(ids, or_null=True)}

    def _as_reply(self, answer: Answer, names: list[str]) -> dict[str, Any]:
        return {"resolution": answer["resolution"], "concept": names[0] if names else None}

    def _as_answer(self, reply: _Resolution, ids: Ids, item: Item) -> tuple[Answer, list[int]]:
        resolution = spelled(reply.resolution, self.task.question.option_names)
        mapped = _id_of(reply.concept, ids) if resolution == "mapped" else None
        name = " ".join(item.open_concept.split())[:_LONGEST_PHRASE]
        answer = {"resolution": resolution, "concept": mapped, "name": name}
        return self.task.clean(answer, item), [mapped] if mapped else []


class ChoicePrompter(Prompter):
    def propose(self, item: Item, examples: Sequence[Example], ask: Ask) -> Proposal | None:
        asked, key = self.task.question, self.task.name
        options = offered(asked.options)
        names = [option.name for option in options]
        question = (
            f"The question: {asked.title or key}\n{asked.definition}\nIts options:\n"
            f'{defined(options)}\n\nReply {{"option": the name of the one that suits the text}}.'
        )
        shown = ({**_written(e.text), "answer": {"option": e.answer[key]}} for e in examples)
        schema = object_of(option=name_among(names))
        reply = ask(prompt_for(self.project, question, _now(item), shown, schema))
        answer = self.task.clean({key: spelled(reply.get("option"), names)}, item)
        return Proposal(answer, NO_SCORE, [{**answer, "score": NO_SCORE, "words": []}])


class SentencePrompter(Prompter):
    def propose(self, item: Item, examples: Sequence[Example], ask: Ask) -> Proposal | None:
        parts = self.task.question.option_names
        question = (
            "Restate the text's main point as one plain sentence, in its own language and as far "
            f"as possible in its own words. Split that into these parts:\n"
            f"{defined(self.task.question.options)}\n\nReply with an object that has each part's "
            'words under its name, and "" for a part that is implicit or absent.'
        )
        shown = ({**_written(each.text), "answer": each.answer} for each in examples)
        schema = object_of(**dict.fromkeys(parts, TEXT))
        reply = ask(prompt_for(self.project, question, _now(item), shown, schema, 400))
        answer = self.task.clean({part: reply.get(part) for part in parts}, item)
        said = " ".join(answer.values())
        if not said.strip() or len(said) > len(item.text) + _LONGEST_PHRASE:
            raise Fault("nonsense")
        if _words(said) & self._of_others(item, examples):
            raise Fault("borrowed")
        return Proposal(answer, NO_SCORE)

    def _of_others(self, item: Item, examples: Sequence[Example]) -> set[str]:
        """Words that only other people wrote. Erasing their text would not reach this item's
        suggestion. Those that annotators add, such as an implicit subject, are anyone's."""
        written, added = set[str](), set[str]()
        for example in examples:
            written |= (own := _words(*_written(example.text).values()))
            added |= _words(*example.answer.values()) - own
        common = stopwordsiso.stopwords(self.project.language)
        return written - added - _words(*_now(item).values(), self.project.guidelines, *common)


def _words(*texts: str) -> set[str]:
    return set(re.findall(r"\w+", fold(" ".join(texts))))
