"""Three simulated annotators at work. Two answer each item, and the third decides a difference."""

import json
import tempfile
from collections.abc import Iterable
from pathlib import Path

from django.utils.translation import gettext as _

from annotate.accounts.models import User
from annotate.corpus.members import simulated_annotators
from annotate.corpus.models import Item, Project
from annotate.estimates import samples
from annotate.exchange.imports.service import import_files
from annotate.jobs.runs import OnProgress
from annotate.labels import policy
from annotate.labels.identical import likeness
from annotate.labels.models import Annotation, FinalLabel
from annotate.reports.findings.quotations import star
from annotate.sample.catalogue import Row, Sample
from annotate.scheme.concept_sets import concepts_in
from annotate.scheme.presets import CONCEPT

_LABELS = {"concept", "concept_set", "resolution", "mode", "spans", "relations", "labelled"}


class Simulation:
    """Each step adds only what is missing, so a run that was cut short can start over."""

    def __init__(self, project: Project, sample: Sample) -> None:
        self.project, self.sample = project, sample
        self.rows, self.work = {row["id"]: row for row in sample.rows()}, sample.work()
        team = list(simulated_annotators(project).order_by("pk"))
        # For each item: who gives its labels, who gives the second reading, and who decides.
        self.turns = {key: team[n % 3 :] + team[: n % 3] for n, key in enumerate(self.rows)}
        self.coded_by = self._originals()

    def run(self, progress: OnProgress) -> None:
        sample, keys = self.sample, list(self.rows)
        early = self._coding(keys[-sample.labelled :])
        progress(0, _("Adding the texts"))
        texts = [{k: v for k, v in row.items() if k not in _LABELS} for row in self.rows.values()]
        self._import("model-written-texts", texts)

        progress(0.2, _("Simulating the annotators"))
        self._import("simulated-labels", self.answers(early, annotators=2))
        self._decide(self._differing(early))

        progress(0.6, _("Drawing the sample"))
        draw = self.project.samples.first() or samples.draw(self.project, sample.drawn, sample.seed)
        drawn = self._coding(samples.keys_of(draw))
        done = {*early, *drawn}
        left = [key for key in self._coding(keys) if key not in done]
        waiting = self._differing(left)[-sample.waiting :]
        begun = [key for key in left if key not in waiting][: sample.begun]
        answers = self.answers(drawn + waiting, annotators=2) + self.answers(begun, annotators=1)
        self._import("simulated-labels-after-the-draw", answers)
        # A sampled item that is left disputed would widen every interval.
        self._decide(self._differing(drawn))
        self._star()

    def _originals(self) -> dict[str, str]:
        """The item through which each is coded: the first of its identical answers."""
        if not self.project.codes_identical_once:
            return {key: key for key in self.rows}
        first: dict[tuple[str, bytes], str] = {}
        return {
            key: first.setdefault((row["topic"], likeness(None, "", row["text"])), key)
            for key, row in self.rows.items()
        }

    def _coding(self, keys: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(self.coded_by[key] for key in keys if key in self.rows))

    def _differing(self, keys: list[str]) -> list[str]:
        return [key for key in keys if "second_reading" in self.work.get(key, {})]

    def answers(self, keys: list[str], *, annotators: int) -> list[Row]:
        """Rows to import: the first annotator's for each item, or the first two's."""
        rows = []
        for key in keys:
            first = {**self.rows[key], "labelled": self.project.tasks}
            second = first | self.work.get(key, {}).get("second_reading", {})
            for who, row in zip(self.turns[key][:annotators], (first, second), strict=False):
                rows.append({**row, "annotator": who.username})
        return rows

    def _import(self, name: str, rows: list[Row]) -> None:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"{name}.jsonl")
            path.write_text("".join(json.dumps(row) + "\n" for row in rows))
            import_files(self.project, [path])

    def _decide(self, keys: list[str]) -> None:
        disputed = Item.objects.of(self.project).filter(key__in=keys, status=Item.Status.DISPUTED)
        for item in disputed.select_related("project"):
            first, _second, third = self.turns[item.key]
            for each in _undecided(item, first):
                origin = FinalLabel.Origin.ADJUDICATION
                policy.decide(item, each.task, each.answer, origin=origin, by=third)

    def _star(self) -> None:
        keys = [key for key, work in self.work.items() if work.get("starred")]
        labels = FinalLabel.objects.of(self.project).filter(item__key__in=keys, task=CONCEPT.name)
        concepts = self.project.concepts.in_bulk()
        for label in labels.select_related("item"):
            for concept in concepts_in(label.answer):
                star(concepts[concept], label.item)


def _undecided(item: Item, author: User) -> list[Annotation]:
    answers = Annotation.objects.filter(item=item, author=author)
    return list(answers.exclude(task__in=item.final_labels.values("task")))
