"""Carries out a plan: new items go in unseen, a chunk at a time, and one commit shows it all."""

import json
from collections.abc import Sequence
from functools import cache
from typing import Any

from django.db import transaction
from django.utils import timezone

from annotate.corpus.draws import lottery_of, split_of
from annotate.corpus.members import annotator_named
from annotate.corpus.models import Concept, Import, Item
from annotate.corpus.signals import concepts_changed, items_added
from annotate.errors import Refusal
from annotate.exchange.imports import bulk
from annotate.exchange.imports.planning import CHUNK, Entry, Plan, StoredLabels, chunks
from annotate.exchange.imports.settling import Settler, lock_items, settle_now_or_later
from annotate.exchange.imports.summary import Summary, summarise
from annotate.exchange.layouts import to_json
from annotate.exchange.records import EssayRecord
from annotate.exchange.wording import _
from annotate.jobs.models import Job
from annotate.jobs.running import Run, run_job
from annotate.labels.blindness import draw_blind
from annotate.labels.models import Annotation, Assignment, FinalLabel
from annotate.labels.policy import starting_state

ESSAY_CHUNK = 100
_ITEM_FIELDS = ("key", "text", "split", "extra", "lottery", "is_gold", "status", "open_seats")
_KIND_FIELDS = {"essays": ("title", "paragraphs"), "arguments": ("topic", "open_concept")}


def carry_out(plan: Plan, source: Import, run: Run) -> Summary:
    """The caller's job holds the project's import key, so no other import runs meanwhile."""
    summary = summarise(plan)
    staging = _Staging(plan, source, run)
    staging.create_names()
    staging.stage_items()
    if settling := staging.publish(summary):
        run_job(settling.pk)
    return summary


class _Staging:
    def __init__(self, plan: Plan, source: Import, run: Run) -> None:
        self._plan, self._source, self._run = plan, source, run
        self._project = plan.project
        self._now = timezone.now()
        self._made: dict[str, list[int]] = {}
        self._state_of = cache(self._starting_state)

    @transaction.atomic
    def create_names(self) -> None:
        """Make the new topics, concepts and people, and note them for a failure or an undo."""
        self._run.check()
        plan = self._plan
        concepts = plan.new_concepts()
        self._made["topics"] = plan.answers.create_topics(plan.new_topics())
        self._made["concepts"] = plan.answers.create_concepts(concepts)
        strangers = [name for name in plan.named_people() if name not in plan.people]
        plan.people.update((name, annotator_named(self._project, name).pk) for name in strangers)
        self._made["people"] = [plan.people[name] for name in strangers]
        Import.objects.filter(pk=self._source.pk).update(report={"made": self._made})

    def stage_items(self) -> None:
        entries = self._plan.new
        names = _ITEM_FIELDS + _KIND_FIELDS[self._project.kind]
        staged = Item.objects.filter(source=self._source)
        settler = Settler(self._project)
        done = last = 0
        for chunk in chunks(entries, ESSAY_CHUNK if self._project.has_essays else CHUNK):
            rows = [self._item_row(entry) for entry in chunk]
            with transaction.atomic():
                self._run.check()
                bulk.insert(Item, names, rows, project=self._project, source=self._source)
                ids = list(staged.filter(pk__gt=last).order_by("pk").values_list("pk", flat=True))
                placed = list(zip(ids, chunk, strict=True))
                self._add_final_labels(placed)
                settler.settle_untouched(self._add_annotations(placed, None))
            done, last = done + len(chunk), ids[-1]
            self._run.progress(0.5 + done / len(entries) / 2, _("{n:,} items stored", n=done))
        if len(entries) > CHUNK:
            bulk.refresh_statistics(Item, FinalLabel, Assignment, Annotation)
        if entries:
            draw_blind(self._project, staged)

    def _starting_state(self, is_open: bool, is_gold: bool, *labelled: str) -> tuple[str, int]:
        item = Item(open_concept="typed" if is_open else "", is_gold=is_gold)
        status, seats = starting_state(self._project, item, labelled)
        return str(status), seats

    def _item_row(self, entry: Entry) -> tuple[Any, ...]:
        record = entry.record
        particular: tuple[Any, Any]
        if isinstance(record, EssayRecord):
            typed = ""
            particular = record.title, json.dumps([[p.start, p.end] for p in record.paragraphs])
        else:
            typed = record.open_concept
            particular = self._plan.answers.topics.get(record.topic), typed
        extra = {**record.extra, **entry.extra} if entry.extra else record.extra
        finals = [given.task for person, given in entry.labels if not person]
        return (
            record.id,
            record.text,
            record.split or split_of(record.text or typed),
            to_json(extra) if extra else "{}",
            lottery_of(record.id),
            int(entry.becomes_gold),
            *self._state_of(bool(typed), entry.becomes_gold, *finals),
            *particular,
        )

    def _add_final_labels(self, placed: Sequence[tuple[int, Entry]]) -> None:
        bulk.insert(
            FinalLabel,
            ("item", "task", "answer", "category"),
            [(pk, *given.stored) for pk, e in placed for person, given in e.labels if not person],
            origin=FinalLabel.Origin.IMPORT.value,
            source=self._source,
            decided_by_id=self._source.made_by_id,
            decided_at=self._now,
        )

    def _add_annotations(
        self, placed: Sequence[tuple[int, Entry]], present: StoredLabels | None
    ) -> list[int]:
        """Return the items that got any."""
        people = self._plan.people
        work: dict[tuple[int, int, int], list[tuple[str, str, str]]] = {}
        for pk, entry in placed:
            for person, given in entry.labels:
                if person:
                    key = pk, people[person], entry.stored.round if entry.stored else 1
                    work.setdefault(key, []).append(given.stored)
        if not work:
            return []
        rows = []
        for (pk, person_id, round_), answers in work.items():
            tasks = [task for task, _answer, _category in answers]
            earlier = present.assignments.get((pk, person_id), []) if present else []
            if same_round := next((a for a in earlier if a.round == round_), None):
                Assignment.objects.filter(pk=same_round.pk).update(tasks=same_round.tasks + tasks)
            else:
                rows.append((pk, person_id, round_, json.dumps(tasks)))
        bulk.insert(
            Assignment,
            ("item", "person", "round", "tasks"),
            rows,
            project=self._project,
            method=Assignment.Method.IMPORT.value,
            state=Assignment.State.DONE.value,
            opened_at=self._now,
            finished_at=self._now,
        )
        item_ids = sorted({pk for pk, _person, _round in work})
        made = Assignment.objects.filter(item__in=item_ids, purpose=Assignment.Purpose.WORK)
        ids = {row[1:]: row[0] for row in made.values_list("pk", "item", "person", "round")}
        bulk.insert(
            Annotation,
            ("assignment", "item", "author", "task", "answer", "category"),
            [(ids[key], *key[:2], *answer) for key, answers in work.items() for answer in answers],
            source=self._source,
            saved_at=self._now,
        )
        return item_ids

    @transaction.atomic
    def publish(self, summary: Summary) -> Job | None:
        """Show the staged items and add to the stored ones. Returns a job if some must wait."""
        self._run.check()
        additions = sorted(
            ((entry.stored.pk, entry) for entry in self._plan.additions if entry.stored),
            key=lambda pair: pair[0],
        )
        for chunk in chunks(additions):
            self._add_to_stored(chunk)
        if self._plan.answers.any_merged():
            raise _changed_meanwhile()
        gold = [pk for pk, entry in additions if entry.becomes_gold]
        columns = [name for name in self._plan.columns if name not in self._plan.old_columns]
        made = {**self._made, "gold": gold, "columns": columns if additions else []}
        Import.objects.filter(pk=self._source.pk).update(
            state=Import.State.PUBLISHED,
            published_at=timezone.now(),
            report={**summary, "made": made},
        )
        changed = [pk for pk, entry in additions if entry.labels or entry.becomes_gold]
        settling = settle_now_or_later(self._project, changed)
        if Concept.objects.filter(pk__in=self._made["concepts"]).update(is_retired=False):
            concepts_changed.send(Concept, project=self._project)
        if summary["items"] or changed:
            items_added.send(Item, project=self._project)
        return settling

    def _add_to_stored(self, placed: Sequence[tuple[int, Entry]]) -> None:
        ids, people = [pk for pk, _entry in placed], self._plan.people
        lock_items(ids)
        named = {
            people[person] for _pk, entry in placed for person, _given in entry.labels if person
        }
        present = StoredLabels(ids, named)
        clash = any(
            (pk, people.get(person), given.task) in present.answers
            or (person and present.is_busy(pk, people[person]))
            for pk, entry in placed
            for person, given in entry.labels
        )
        if clash or Item.objects.of(self._project).filter(pk__in=ids).count() < len(ids):
            raise _changed_meanwhile()
        self._add_final_labels(placed)
        self._add_annotations(placed, present)
        gold = [pk for pk, entry in placed if entry.becomes_gold]
        Item.objects.filter(pk__in=gold).update(is_gold=True)
        bulk.set_extras(
            [(to_json(e.stored.extra | e.extra), pk) for pk, e in placed if e.stored and e.extra]
        )


def _changed_meanwhile() -> Refusal:
    return Refusal(
        _("Nothing was imported: its items or concepts were changed while it ran. Run it again.")
    )
