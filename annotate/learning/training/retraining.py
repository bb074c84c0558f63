"""Training a task's next model, and promoting it if it beats the current one."""

import shutil
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

import classifiers
from annotate.corpus.masks import has_lost_words
from annotate.corpus.models import Item, Project
from annotate.errors import Refusal
from annotate.jobs.devices import describe_device
from annotate.jobs.runs import Cancelled, Run
from annotate.labels.models import SampledTask
from annotate.learning import encoders, plans
from annotate.learning.examples import TEXT_FIELDS, Example, Text, digest, read_examples
from annotate.learning.models import ModelVersion
from annotate.learning.suggesters.contract import Learner, Lesson
from annotate.learning.suggestions.current import Predictor, Suggesters
from annotate.learning.training import outcomes
from annotate.learning.training.backing import Tried, backing
from annotate.learning.training.comparison import Verdict, compare, divide, having, sample, without
from annotate.learning.training.outcomes import Outcome, Saying, in_words, stage
from annotate.learning.versions import store
from annotate.learning.versions.records import add_version, make_current, version_zero, versions_of
from modelling.progress import Progress, Steps

Split = Item.Split
_DAMAGED = gettext_noop(
    "Version %(number)d is damaged, so the untrained suggestions stood in for it."
)


def retrain(
    run: Run,
    project: Project,
    task: str,
    recipe: str = "",
    options: Mapping[str, Any] | None = None,
    *,
    force: bool = False,
    from_scratch: bool = False,
) -> Outcome:
    plans.schedule(project, task, last_run_at=timezone.now())
    is_chosen = bool(recipe or options)
    recipe, options = plans.resolve(project, task, recipe, options)
    training = Training(project, task, recipe, options, run.progress)
    learner = training.learner
    if learner and not training.train:
        message = _("Nothing to learn: no item that models learn from has a final label yet.")
        if SampledTask.objects.filter(item__project=project, task=task).exists():
            message += " " + _("The random sample's labels never train, so label other items too.")
        return Outcome("nothing_new", message)
    if learner and learner.encoder == "needed" and encoders.is_none(options.get("encoder")):
        return Outcome("not_trained", _("Not trained: an essay model needs an encoder."))
    if not (force or from_scratch) and (earlier := training.done_before(is_chosen)):
        return outcomes.nothing_new(earlier, training.current)
    try:
        return training.run(run, from_scratch=from_scratch)
    except (Cancelled, Refusal):
        with transaction.atomic():
            read_erased = training.suggesters.may_have_read_erased()
        if read_erased:
            shutil.rmtree(store.cache_folder("checkpoints", project.pk, task))
        raise


class Training:
    """One run, from reading the labels to recording the version."""

    def __init__(
        self, project: Project, task: str, recipe: str, options: dict[str, str], progress: Progress
    ) -> None:
        self.project, self.task, self.recipe, self.options = project, task, recipe, options
        self.progress, self.notes, self.warnings = progress, list[str](), list[Saying]()
        self._began = time.monotonic()
        self.suggesters = Suggesters(project, Steps(progress, 0.02, 0.1))
        self.scoring, self.current = self.suggesters.scorings[task], self.suggesters.version(task)
        suggester = self.suggesters.suggester(task, recipe)
        self.learner = suggester if isinstance(suggester, Learner) else None
        progress(0, _("Reading the final labels"))
        examples = self.scoring.examples(Split.TRAIN, Split.DEV)
        self.train = [example for example in examples if example.split == Split.TRAIN]
        self.dev = sample([example for example in examples if example.split == Split.DEV])
        base_task = self.suggesters.base_of(suggester)
        base = self.suggesters.version(base_task) if base_task else None
        # The same labels teach another model once the project takes several concepts.
        kind = ["several"] if self.scoring.task.takes_several else []
        labels = [(example.item_id, example.answer) for example in examples]
        self.fingerprint = digest(labels, base and base.pk, *kind)
        self._inherits_erased_text = bool(base and base.holds_erased_text)

    def done_before(self, is_chosen: bool) -> ModelVersion | None:
        """A recent version that was given these labels, and the recipe if that is what changed."""
        if self.current.is_damaged and not self.current.needs_no_labels:
            return None
        changed_at = plans.plan_of(self.project, self.task).recipe_changed_at
        own = versions_of(self.project, self.task).exclude(origin=ModelVersion.Origin.PROMPTED)
        for version in own.order_by("-number"):
            if version.fingerprint != self.fingerprint:
                break
            if (version.recipe, version.options) == (self.recipe, self.options) or not (
                is_chosen or (changed_at and changed_at > version.created_at)
            ):
                return version
        return None

    def run(self, run: Run, *, from_scratch: bool) -> Outcome:
        self.load_rival()
        rival, rival_version = self.rival, self.rival_version
        if rival_version.origin == ModelVersion.Origin.IMPORTED:
            self.dev = [e for e in self.dev if e.text.mark not in rival.model.seen]
        division = divide(
            self.scoring,
            self.train,
            self.dev,
            rival.model.seen,
            most_to_rotate=self.learner.most_to_rotate if self.learner else 0,
            can_retrain_rival=rival_version.origin == ModelVersion.Origin.TRAINED,
        )
        dev = [*self.dev, *division.held_out]
        if not (division.folds or any(map(self.scoring.is_scored, dev))):
            message = _("Not trained: there are too few final labels to compare two models.")
            return Outcome("not_trained", message)
        self.notes += outcomes.division_notes(division, len(self.dev))

        lesson = self.lesson(self.recipe, self.options)
        # A model that has seen the held-out labels would pass them on to the new one.
        is_fair = not having(division.held_out, rival.model.seen)
        if self.learner and self.learner.continues:
            warm = is_fair and not from_scratch and self._may_build_on_rival()
            checkpoint = store.cache_folder("checkpoints", self.project.pk, self.task)
            lesson = replace(lesson, base=rival.model if warm else None, checkpoint=checkpoint)
        end = 0.3 if division.folds else 0.85
        step = stage(self.progress, 0.1, end, _("Training"))
        new = self.make(lesson, division.train, dev, step)

        trials = []
        step = stage(self.progress, end, 0.92, _("Comparing it with the model in use"))
        parts = [(self.dev, new), (division.held_out, new), *((f, None) for f in division.folds)]
        parts = [part for part in parts if part[0]]
        for number, (examples, ours) in enumerate(parts):
            part = step.part(number, len(parts))
            ours = ours or self.make(
                lesson, without(self.train, examples), self.dev, part.between(0, 0.4)
            )
            theirs = rival if examples is self.dev else self.rival_blind_to(examples, part)
            trials += compare(examples, ours, theirs, part.between(0.8, 1))
        verdict = Verdict(self.scoring, trials)
        version = self._record(run, new, len(division.train), verdict)
        outcome = outcomes.outcome_of(version, verdict, rival_version, self.warnings)
        if rival_version != self.current and not verdict.is_better:
            make_current(rival_version)  # Anything is better than the damaged one.
        if lesson.checkpoint:
            shutil.rmtree(lesson.checkpoint, ignore_errors=True)
        return outcome

    def load_rival(self) -> None:
        try:
            self.rival, self.rival_version = self.suggesters[self.task], self.current
        except store.DamagedModel:
            if self.current.needs_no_labels:
                raise  # It is the model that it builds on that is damaged.
            self._warn(_DAMAGED, number=self.current.number)
            self.rival = self.suggesters.untrained(self.task)
            self.rival_version = version_zero(self.project, self.task)

    def _warn(self, message: str, **values: object) -> None:
        if (warning := (message, values)) not in self.warnings:
            self.warnings.append(warning)
            self.notes.append(in_words(warning))

    def _may_build_on_rival(self) -> bool:
        """Not if it may have learned from an essay that has since been erased or made gold."""
        version = self.rival_version
        if version.holds_erased_text or version.origin != ModelVersion.Origin.TRAINED:
            return not (version.holds_erased_text or version.needs_no_labels)
        items = Item.objects.filter(project=self.project)
        began = version.created_at - timedelta(seconds=version.seconds or 0)
        gold = map(Text.from_row, items.filter(is_gold=True).values_list(*TEXT_FIELDS))
        has_read_gold = any(text.mark in self.rival.model.seen for text in gold)
        return not (has_read_gold or has_lost_words(self.project, began))

    def lesson(self, recipe: str, options: Mapping[str, str]) -> Lesson:
        suggesters = self.suggesters
        learner = suggesters.suggester(self.task, recipe)
        if not isinstance(learner, Learner):
            return Lesson(recipe, options)
        if learner.encoder == "optional":
            encoder = options.get("encoder") or classifiers.default_encoder(self.project.language)
            if not suggesters.can_load(encoder):
                options = {**options, "encoder": encoders.NONE}
                self._warn(encoders.MISSING, name=encoder)
        lesson = Lesson(recipe, options, suggesters.unlabelled if learner.reads_unlabelled else ())
        if not (base := suggesters.base_of(learner)):
            return lesson
        if learner.takes_base(recipe, suggesters.version(base).recipe):
            return replace(lesson, base=suggesters[base].model)
        return replace(lesson, concept_examples=read_examples(self.project, base, [Split.TRAIN]))

    def make(
        self, lesson: Lesson, train: Sequence[Example], dev: Sequence[Example], progress: Progress
    ) -> Predictor:
        suggester = self.suggesters.suggester(self.task, lesson.recipe)
        if isinstance(suggester, Learner):
            return Predictor(suggester, suggester.train(lesson, train, dev, progress))
        return self.suggesters.prepared(suggester, lesson)

    def rival_blind_to(self, examples: Sequence[Example], step: Steps) -> Predictor:
        """The rival, or if it learned from any of `examples`, its twin trained without them."""
        if not having(examples, self.rival.model.seen):
            return self.rival
        train = without(having(self.train, self.rival.model.seen), examples)
        if not train:
            return self.suggesters.untrained(self.task)
        lesson = self.lesson(self.rival_version.recipe, self.rival_version.options)
        return self.make(lesson, train, self.dev, step.between(0.4, 0.64))

    def _try_rival(self, examples: Sequence[Example]) -> Tried:
        seen = self.rival.model.seen
        fair = [e for e in examples if self.scoring.is_scored(e) and e.text.mark not in seen]
        return list(zip(fair, self.rival.predict([e.text for e in fair]), strict=True))

    def _record(self, run: Run, new: Predictor, labels: int, verdict: Verdict) -> ModelVersion:
        if verdict.is_unaided:
            self.notes.append(_("Only labels made without suggestions were compared."))
        test = sample(self.scoring.examples(Split.TEST))
        step = stage(self.progress, 0.92, 0.97, _("Scoring it on labels kept aside"))
        on_test = list(zip(test, new.predict([e.text for e in test], step), strict=True))
        verdict.scores["test"] = self.scoring.score(test, [proposal for _, proposal in on_test])
        self.progress(0.97, _("Saving the model"))
        stored: dict[str, Any] = {"origin": ModelVersion.Origin.NO_LABELS}
        if self.learner:
            stored = store.save(self.learner, new.model, self.recipe, labels)
            stored |= {"origin": ModelVersion.Origin.TRAINED, "labels": labels}
        scored = [pair for pair in on_test if self.scoring.is_scored(pair[0])]
        stored |= backing(self.scoring, stored["origin"], new, verdict.tried, lambda: scored)
        # Labels have come since the rival was made, and may by now back it, or no longer.
        try_rival = partial(self._try_rival, [] if verdict.is_better else test)
        origin = self.rival_version.origin
        of_rival = backing(self.scoring, origin, self.rival, verdict.rival_tried, try_rival)
        with store.deleted_on_failure(stored.get("file", "")), transaction.atomic():
            run.check()
            read_erased = self.suggesters.may_have_read_erased()
            rival = ModelVersion.objects.filter(pk=self.rival_version.pk)
            rival.filter(score=None).update(score=verdict.rival_score, scores=verdict.rival_scores)
            rival.update(**of_rival)
            return add_version(
                self.project,
                self.task,
                replacing=self.current if verdict.is_better else None,
                recipe=self.recipe,
                options=self.options,
                fingerprint=self.fingerprint,
                device=describe_device(),
                seconds=time.monotonic() - self._began,
                history=new.model.history,
                notes=list(dict.fromkeys([*self.notes, *new.model.notes])),
                rival=self.rival_version,
                holds_erased_text=read_erased or self._inherits_erased_text,
                **verdict.as_fields(),
                **stored,
            )
