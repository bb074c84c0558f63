"""How suggestions are scored against final labels. It goes by the question's type alone."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from statistics import fmean
from typing import Any, ClassVar, cast

from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

import classifiers
import mining
from annotate.corpus.models import Project
from annotate.labels.tasks import Answer, Task
from annotate.learning.concept_list import ConceptList
from annotate.learning.examples import Example, as_structure, final_labels, read_examples
from annotate.learning.suggesters.contract import Proposal, Proposals
from annotate.scheme.concept_sets import concepts_in, set_answer
from annotate.scheme.parts import as_called
from annotate.scheme.terms import titles
from classifiers import Candidate, Prediction
from mining.metrics import ERRORS, link_verdicts, verdicts

Scores = dict[str, Any]
# Each first suggestion for one item: its score, and whether it is right.
Marks = list[tuple[float, bool]]


class Scoring(ABC):
    # What promotion goes by: its title, and the measures whose mean it is.
    criterion: ClassVar[str | Promise]
    deciding: ClassVar[tuple[str, ...]]
    # The same in plain words, as a sentence.
    explanation: ClassVar[str | Promise] = _("The score is the share of answers that are right.")
    # The titles of what pages and `evaluate` show.
    measures: Mapping[str, str | Promise]
    # With fewer labels than this, dev is too small to tell two models apart.
    enough_to_compare: ClassVar[int] = 30
    # Whether its scores have `edits`, so that a suggester can be worse than none.
    counts_edits: ClassVar[bool] = False

    def __init__(self, project: Project, task: Task) -> None:
        self.project, self.task = project, task

    @abstractmethod
    def score(self, examples: Sequence[Example], proposals: Proposals) -> Scores:
        """Each measure, and under `items` how many examples counted."""

    def marks(self, example: Example, proposal: Proposal | None) -> Marks:
        if proposal is None:
            return [(0, False)]
        is_right = self.task.category(proposal.answer) == self.task.category(example.answer)
        return [(proposal.confidence, is_right)]

    def link_marks(self, example: Example, proposal: Proposal | None) -> Marks:
        return []

    def criterion_of(self, scores: Scores) -> float | None:
        # A version may have been scored before the project took several concepts.
        values: list[Any] = [scores.get(measure) for measure in self.deciding]
        return None if None in values else fmean(values)

    def effort(self, scores: Scores) -> dict[str, int]:
        """For `ModelVersion.effort`: the project's labels now and, if enough were scored, edits."""
        if not self.counts_edits:
            return {}
        labels = {"labels": self.count_labels()}
        if scores["items"] < self.enough_to_compare:
            return labels
        edits = {"edits": scores["edits"]["total"], "from_nothing": scores["edits"]["from_nothing"]}
        return {**labels, **edits, "items": scores["items"]}

    def details(self, scores: Scores) -> list[list[Any]]:
        """The scores part by part, as a table whose first row is its header."""
        return []

    def can_suggest(self) -> bool:
        """Whether there are answers to choose from."""
        return True

    def examples(self, *splits: str) -> list[Example]:
        return list(filter(self.is_usable, read_examples(self.project, self.task.name, splits)))

    def count_labels(self) -> int:
        return final_labels(self.project, self.task.name).count()

    def is_usable(self, example: Example) -> bool:
        return True

    def finer_measures(self, scores: Scores) -> dict[str, float | None]:
        """By title, what a version's page shows below the `measures`."""
        return {}

    def is_scored(self, example: Example) -> bool:
        """Whether the example counts toward the criterion."""
        return True


def _table(title: str, parts: Mapping[str, Scores], keys: Sequence[str]) -> list[list[Any]]:
    return [[title, *keys], *([name, *map(parts[name].get, keys)] for name in sorted(parts))]


class StructureScoring(Scoring):
    criterion, deciding = "F_micro", ("f_micro",)
    explanation = _(
        "The score (F_micro) is 100 when every component is found, with its exact words and type, "
        "and nothing else is marked."
    )
    measures = {"f_micro": "F_micro", "f_macro": "F_macro", "relations_f1": _("Relations F1")}
    enough_to_compare = 4
    counts_edits = True

    def score(self, examples: Sequence[Example], proposals: Proposals) -> Scores:
        gold = [example.as_labelled_essay() for example in examples]
        found = [as_structure(each.answer) if each else mining.Structure() for each in proposals]
        return {**mining.evaluate(gold, found, scheme=self.task.scheme), "items": len(examples)}

    def marks(self, example: Example, proposal: Proposal | None) -> Marks:
        pairs = [(as_structure(example.answer), as_structure(proposal.answer))] if proposal else []
        return [(span.score or 0, is_right) for span, is_right in verdicts(pairs)]

    def link_marks(self, example: Example, proposal: Proposal | None) -> Marks:
        if proposal is None or not self.project.asks_relations:
            return []
        pair = as_structure(example.answer), as_structure(proposal.answer)
        return [(link.score or 0, is_right) for link, is_right in link_verdicts([pair])]

    def details(self, scores: Scores) -> list[list[Any]]:
        shares = ("precision", "recall", "f1")
        return [["type", *shares, *ERRORS]] + [
            [label, *(of_type[key] for key in shares), *scores["errors"][label].values()]
            for label, of_type in scores["by_type"].items()
        ]

    def finer_measures(self, scores: Scores) -> dict[str, float | None]:
        parts = {"stance_f1": _("Stances F1"), "attributes_f1": _("Attributes F1")}
        found = {str(parts[key]): scores[key] for key in parts if scores.get(key) is not None}
        for label, of_type in scores.get("by_type", {}).items():
            found[f"F1: {as_called(self.task.scheme.components, label)}"] = of_type["f1"]
        return found


class ConceptScoring(Scoring):
    criterion = _("mean of top-1 and top-5")
    explanation = _(
        "The score is the mean of how often the first suggestion is right (top-1) and how often "
        "one of the first five is (top-5), out of 100."
    )
    deciding: ClassVar[tuple[str, ...]] = ("top1", "top5")
    measures = {"top1": _("Top-1"), "top5": _("Top-5")}
    library_task = "concept"

    @cached_property
    def concepts(self) -> ConceptList:
        return ConceptList(self.project)

    def score(self, examples: Sequence[Example], proposals: Proposals) -> Scores:
        return classifiers.score(
            self.library_task,
            list(map(self.concepts.example, examples)),
            [self._prediction(each) if each else Prediction(()) for each in proposals],
            placeholders=self.project.placeholders,
        )

    def criterion_of(self, scores: Scores) -> float | None:
        # Where labels say that none fits, a model that suggests so is the better one.
        first = {"top1": scores["accuracy"]} if "accuracy" in scores else {}
        return super().criterion_of(scores | first)

    def _candidates(self, scores: Mapping[int, float]) -> tuple[Candidate, ...]:
        keyed = [(self.concepts.keys.get(pk), score) for pk, score in scores.items()]
        return tuple(Candidate(key[1], score, key[0]) for key, score in keyed if key)

    def _prediction(self, proposal: Proposal) -> Prediction:
        chosen = dict.fromkeys(concepts_in(proposal.answer), proposal.confidence)
        ranked = {each["concept"]: each["score"] for each in proposal.ranking}
        return Prediction(
            self._candidates(ranked or chosen),
            resolution=proposal.answer.get("resolution"),
            none_fits=0 if chosen else proposal.confidence,
            concept_set=self._candidates(chosen),
            set_probability=proposal.confidence,
        )

    def details(self, scores: Scores) -> list[list[Any]]:
        return _table("topic", scores["topics"], ("top1", "top5", "items"))

    def can_suggest(self) -> bool:
        return bool(self.concepts.offered)

    def is_usable(self, example: Example) -> bool:
        # What is not scored stays, for the library to leave out and count.
        ids = concepts_in(example.answer)
        return not ids or any(map(self.concepts.is_offered, ids)) or not self.is_scored(example)

    def examples(self, *splits: str) -> list[Example]:
        return list(map(self._less_retired, super().examples(*splits)))

    def _less_retired(self, example: Example) -> Example:
        ids = concepts_in(example.answer)
        offered = list(filter(self.concepts.is_offered, ids))
        is_partly = 0 < len(offered) < len(ids)
        return replace(example, answer=set_answer(offered)) if is_partly else example

    def is_scored(self, example: Example) -> bool:
        phrases = self.project.placeholders
        return not classifiers.is_placeholder(example.text.text, strict=True, placeholders=phrases)


class ConceptSetScoring(ConceptScoring):
    criterion, deciding = _("micro F1"), ("f_micro",)
    explanation = _(
        "The score (micro F1) is 100 when every concept of every answer is found, and no other "
        "is suggested."
    )
    measures = {
        "f_micro": _("Micro F1"),
        "f_macro": _("Macro F1"),
        "accuracy": _("Whole set right"),
        **ConceptScoring.measures,
    }
    library_task = classifiers.SET_TASK

    def details(self, scores: Scores) -> list[list[Any]]:
        none_fits = {"(none fits)": scores["none_fits"]} if scores["none_fits"] else {}
        keys = ("precision", "recall", "f1", "items")
        return _table("concept", scores["concepts"] | none_fits, keys)


class OpenConceptScoring(ConceptScoring):
    library_task = "open_concept"

    def _prediction(self, proposal: Proposal) -> Prediction:
        return replace(super()._prediction(proposal), none_fits=0, concept_set=None)

    def is_scored(self, example: Example) -> bool:
        return bool(example.answer["resolution"] == "mapped")


class ChoiceScoring(Scoring):
    criterion, deciding = _("macro F1"), ("f_macro",)
    explanation = _(
        "The score (macro F1) is 100 when every suggestion is right. A rare option counts as much "
        "as a common one."
    )
    measures = {"f_macro": _("Macro F1"), "accuracy": _("Accuracy")}

    def score(self, examples: Sequence[Example], proposals: Proposals) -> Scores:
        name = self.task.name
        return classifiers.score(
            "choice",
            [classifiers.Example(each.text.as_argument(), each.answer[name]) for each in examples],
            [
                Prediction((Candidate(p.answer[name], p.confidence),) if p else ())
                for p in proposals
            ],
        )

    def details(self, scores: Scores) -> list[list[Any]]:
        return _table(self.task.name, scores["modes"], ("precision", "recall", "f1", "items"))

    def is_usable(self, example: Example) -> bool:
        return example.answer[self.task.name] not in self.task.retired_options


class SentenceScoring(Scoring):
    """The share of sentences, and of each part, that need no rewording."""

    criterion, deciding = _("Accuracy"), ("accuracy",)
    measures = {"accuracy": _("Accuracy")}

    def __init__(self, project: Project, task: Task) -> None:
        super().__init__(project, task)
        parts: dict[str, Any] = titles(task.question.options)
        self.measures = self.measures | parts

    def score(self, examples: Sequence[Example], proposals: Proposals) -> Scores:
        blank: Answer = dict.fromkeys(self.task.question.option_names, "")
        rows = []
        for example, proposal in zip(examples, proposals, strict=True):
            answers = example.answer, proposal.answer if proposal else blank
            label, guess = (cast(tuple, self.task.comparable(answer)) for answer in answers)
            rows.append([label == guess, *map(operator.eq, label, guess)])
        shares = {
            key: fmean(row[column] for row in rows) if rows else None
            for column, key in enumerate(self.measures)
        }
        return {**shares, "items": len(rows)}


# By `Question.type`.
SCORINGS: dict[str, type[Scoring]] = {
    "structure": StructureScoring,
    "concept": ConceptScoring,
    "open_concept": OpenConceptScoring,
    "choice": ChoiceScoring,
    "sentence": SentenceScoring,
}


def scoring_of(project: Project, task: Task) -> Scoring:
    scoring = ConceptSetScoring if task.takes_several else SCORINGS[task.question.type]
    return scoring(project, task)
