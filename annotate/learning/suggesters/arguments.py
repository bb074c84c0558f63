"""The suggesters that `classifiers` stands behind."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _

import classifiers
from annotate.corpus.models import Project
from annotate.errors import Refusal
from annotate.labels.tasks import Task
from annotate.learning.concept_list import ConceptList
from annotate.learning.examples import Example, Text
from annotate.learning.hints import accepted_in, hints_of
from annotate.learning.suggesters.contract import (
    Learner,
    Lesson,
    Model,
    Proposal,
    Proposals,
    Suggester,
    family,
    refusing,
)
from annotate.scheme.concept_sets import set_answer
from annotate.scheme.presets import MODE
from classifiers import Candidate, Prediction
from modelling.progress import Progress

NO_LABELS = "no-labels"


class _Classifier(Learner):
    encoder = "optional"
    most_to_rotate = 600
    library_task: str
    choices: tuple[str, ...] = ()

    @cached_property
    def concepts(self) -> ConceptList:
        return ConceptList(self.project)

    def _can_use(self, library_task: str) -> bool:
        return library_task == self.library_task

    def _knows(self, choices: Sequence[str]) -> bool:
        return set(choices) == set(self.choices)

    def _example(self, example: Example) -> classifiers.Example:
        return self.concepts.example(example)

    def _taught(self, lesson: Lesson) -> list[classifiers.Concept]:
        return self.concepts.offered

    @abstractmethod
    def _proposal(self, text: Text, prediction: Prediction) -> Proposal | None: ...

    @refusing()
    def check(self, recipe: str, options: Mapping[str, Any]) -> None:
        classifiers.check_recipe(self.library_task, recipe, options)

    def is_calibrated(self, model: Model) -> bool:
        return bool(model.weights.info.calibrated and model.weights.info.task == self.library_task)

    def prepare(self, lesson: Lesson, progress: Progress) -> Model:
        return self.train(replace(lesson, recipe=NO_LABELS), [], [], progress)

    @refusing()
    def train(
        self, lesson: Lesson, train: Sequence[Example], dev: Sequence[Example], progress: Progress
    ) -> Model:
        weights = classifiers.train(
            self.library_task,
            lesson.recipe,
            examples=[self._example(example) for example in (*train, *lesson.concept_examples)],
            dev=[self._example(example) for example in dev],
            concepts=self._taught(lesson),
            choices=self.choices,
            placeholders=self.project.placeholders,
            unlabelled=[text.as_argument() for text in lesson.unlabelled],
            concept_model=lesson.base.weights if lesson.base else None,
            language=self.project.language,
            options=lesson.options,
            progress=progress,
        )
        known = self.concepts.snapshot()
        if lesson.base:
            known += [list(entry) for entry in lesson.base.known_concepts if entry not in known]
        seen = frozenset(example.text.mark for example in train)
        return Model(weights, seen, known, weights.info.encoder or "", notes=weights.info.notes)

    @refusing()
    def load(self, folder: Path) -> Any:
        weights = classifiers.load(folder)
        if not self._can_use(weights.info.task):
            raise Refusal(f"The model was trained for {weights.info.task}, not {self.task.name}.")
        if not self._knows(weights.choices):
            raise Refusal(_("The model was trained for other labels than this project's."))
        return weights

    @refusing()
    def suggest(self, model: Model, texts: Sequence[Text], *, explain: bool) -> Proposals:
        predictions = model.weights.predict(
            [text.as_argument() for text in texts],
            self.concepts.offered,
            renamed=self.concepts.renamed(model.known_concepts),
            placeholders=self.project.placeholders,
            explain=explain,
        )
        return list(map(self._proposal, texts, predictions))


def _ranked(key: str, value: int | str, candidate: Candidate) -> dict[str, Any]:
    return {key: value, "score": round(candidate.probability, 4), "words": list(candidate.words)}


class _ConceptRanking(_Classifier):
    kind = "names"

    def context(self) -> Any:
        parts = [self.project.language, [(*c.key, c.description) for c in self.concepts.offered]]
        return [*parts, "several"] if self.task.takes_several else parts

    def _ranking(self, prediction: Prediction) -> list[dict[str, Any]]:
        ids = self.concepts.ids
        return [_ranked("concept", ids[c.topic, c.name], c) for c in prediction.candidates]


class ConceptLearner(_ConceptRanking):
    """A model of either kind serves on when the project starts or stops taking several."""

    reads_unlabelled = True

    def __init__(self, project: Project, task: Task) -> None:
        super().__init__(project, task)
        self.library_task = classifiers.SET_TASK if task.takes_several else "concept"

    def _can_use(self, library_task: str) -> bool:
        return library_task in ("concept", classifiers.SET_TASK)

    def _taught(self, lesson: Lesson) -> list[classifiers.Concept]:
        """A model that learns from labels takes no hints, which nobody has checked."""
        hints, ids = hints_of(self.project) if lesson.recipe == NO_LABELS else {}, self.concepts.ids
        return [replace(c, hints=hints.get(ids[c.key], ())) for c in self.concepts.offered]

    def context(self) -> Any:
        return [*super().context(), *self._accepted_proposals]

    @cached_property
    def _accepted_proposals(self) -> list[int]:
        return list(accepted_in(self.project).values_list("pk", flat=True))

    def _proposal(self, text: Text, prediction: Prediction) -> Proposal | None:
        ranking, several = self._ranking(prediction), self.task.takes_several
        if prediction.placeholder:
            return Proposal(set_answer([]), 1, ranking)
        if not ranking:
            return None
        ids = [self.concepts.ids[c.topic, c.name] for c in prediction.chosen(several=several)]
        # Only the rule for placeholders is certain.
        confidence = min(round(prediction.sureness(several=several), 4), 0.9999)
        return Proposal(set_answer(ids), confidence, ranking)


class OpenConceptLearner(_ConceptRanking):
    builds_on, library_task = "concept", "open_concept"

    def takes_base(self, recipe: str, base_recipe: str) -> bool:
        """A baseline trains its own concept model, and a model of sets has none to lend."""
        if self.project.several_concepts:
            return False
        return family(recipe) in ("default", "accurate") or (
            family(recipe) == family(base_recipe) == "transformer"
        )

    def _proposal(self, text: Text, prediction: Prediction) -> Proposal:
        ranking = self._ranking(prediction)
        resolution = prediction.resolution or "mapped"
        confidence = prediction.resolution_probability or 1
        answer: dict[str, Any] = {"resolution": resolution, "concept": None, "name": ""}
        if resolution == "mapped" and ranking:
            answer["concept"] = ranking[0]["concept"]
            confidence *= ranking[0]["score"]
        elif resolution != "unclassifiable":
            answer |= {"resolution": "new", "name": " ".join(text.open_concept.split())[:300]}
        return Proposal(answer, confidence, ranking)


class ChoiceLearner(_Classifier):
    def __init__(self, project: Project, task: Task) -> None:
        super().__init__(project, task)
        self.choices = task.question.option_names
        # The library has cue words for the paper's options.
        self.library_task = "mode" if self.choices == classifiers.MODES else "choice"

    def _can_use(self, library_task: str) -> bool:
        return library_task in ("mode", "choice")

    def _knows(self, choices: Sequence[str]) -> bool:
        """A question may have gained options since its model was trained."""
        may_grow = self.task.question != MODE
        return set(choices) <= set(self.choices) if may_grow else super()._knows(choices)

    def context(self) -> Any:
        retired = self.task.retired_options
        return [super().context(), retired] if retired else super().context()

    def suggest(self, model: Model, texts: Sequence[Text], *, explain: bool) -> Proposals:
        if self.choices != classifiers.MODES and not model.seen:
            return [None] * len(texts)  # Before any label it could only guess.
        return super().suggest(model, texts, explain=explain)

    def _example(self, example: Example) -> classifiers.Example:
        return classifiers.Example(example.text.as_argument(), example.answer[self.task.name])

    def _proposal(self, text: Text, prediction: Prediction) -> Proposal | None:
        name, retired = self.task.name, self.task.retired_options
        ranking = [_ranked(name, c.name, c) for c in prediction.candidates if c.name not in retired]
        return Proposal({name: ranking[0][name]}, ranking[0]["score"], ranking) if ranking else None


class SentenceRules(Suggester):
    """They have no probability to give, and are sure only of a placeholder."""

    def suggest(self, model: Model, texts: Sequence[Text], *, explain: bool) -> Proposals:
        language, phrases = self.project.language, self.project.placeholders
        return [
            Proposal(
                asdict(classifiers.normalise(each.text, language, placeholders=phrases)),
                int(classifiers.is_placeholder(each.text, placeholders=phrases)),
            )
            for each in texts
        ]
