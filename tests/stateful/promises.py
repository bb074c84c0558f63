"""What must hold after every step. The rules for final labels are those of docs/managers.md."""

from collections import Counter, defaultdict
from contextlib import contextmanager

from django.db import transaction
from hypothesis.stateful import RuleBasedStateMachine, invariant

from annotate.corpus.models import Item
from annotate.labels.assignments import take_seat
from annotate.labels.models import Annotation, Assignment, FinalLabel
from annotate.labels.policy import lock_item, settle
from annotate.labels.tasks import TASKS, tasks_of
from annotate.quality.pay import statements
from annotate.quality.people.eligibility import available_to
from annotate.quality.review import adjudication, inspection, stuck, votes
from annotate.scheme.concept_sets import concepts_in, set_answer

DERIVED = ("agreement", "majority")
# By origin, the acts that may replace or withdraw a final label.
MAY_CHANGE = {
    **dict.fromkeys(DERIVED, frozenset({"answer", "verdict", "decision", "import", "undo"})),
    "dawid_skene": {"verdict", "decision", "undo"},
    "import": {"verdict", "decision", "undo"},
    **dict.fromkeys(("inspection", "adjudication", "manager"), frozenset({"verdict", "decision"})),
}


@contextmanager
def without_trace():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


class Promises(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        # By assignment and task: the item, and the answer that its author was told is stored.
        self.acknowledged = {}
        self.finals, self.counted = {}, {}
        # By item, what was done to it on purpose in this step.
        self.acts = defaultdict(set)
        self._transaction = without_trace()
        self._transaction.__enter__()

    def teardown(self):
        self._transaction.__exit__(None, None, None)

    def allow(self, act, *item_ids):
        for item_id in item_ids:
            self.acts[item_id].add(act)

    def acknowledge(self, assignment, answers):
        for task, answer in answers.items():
            clean = tasks_of(self.project)[task].clean(answer, assignment.item)
            earlier = self.acknowledged.get((assignment.pk, task), (0, None, ()))
            unasked = set(assignment.left_out)
            if earlier[1]:  # A revision leaves alone what the project no longer asks.
                unasked |= set(TASKS[task].left_out(self.project))
            self.acknowledged[assignment.pk, task] = assignment.item_id, clean, unasked

    @contextmanager
    def answering(self, tabs):
        """A first answer to a finished item must leave it finished, with the same labels."""
        unanswered = Assignment.objects.filter(pk__in=[t.pk for t in tabs]).exclude(state="done")
        finished = list(unanswered.filter(item__status="done").values_list("item", flat=True))
        self.allow("answer", *{tab.item_id for tab in tabs} - set(finished))
        yield
        assert not Item.objects.filter(pk__in=finished).exclude(status="done").exists()

    def merged(self, answer):
        if "concept_set" in answer:
            return set_answer(self.merges.get(pk) or pk for pk in answer["concept_set"])
        into = self.merges.get(answer.get("concept"))
        return {**answer, "concept": into} if into else answer

    @invariant()
    def promises_hold(self):
        self.project.refresh_from_db()
        self.merges = dict(self.project.concepts.values_list("pk", "merged_into"))
        annotations = list(Annotation.objects.of(self.project).select_related("assignment"))
        self.no_acknowledged_answer_is_gone(annotations)
        self.final_labels_follow_the_rules(annotations)
        self.repeats_have_the_labels_of_the_coded_one()
        self.nobody_is_paid_twice()
        self.no_assignment_is_empty()
        self.every_unfinished_item_is_within_reach_or_listed()
        self.acts.clear()

    def no_acknowledged_answer_is_gone(self, annotations):
        stored = {(each.assignment_id, each.task): each.answer for each in annotations}
        for key, (item_id, answer, unasked) in list(self.acknowledged.items()):
            if key not in stored and "removal" in self.acts[item_id]:
                del self.acknowledged[key]
                continue
            task = TASKS[key[1]]
            assert task.without(stored[key], unasked) == task.without(self.merged(answer), unasked)

    def final_labels_follow_the_rules(self, annotations):
        counted = defaultdict(list)
        for each in annotations:
            work = each.assignment
            if work.purpose == "work" and not each.is_surplus and work.inspection != "rejected":
                counted[each.item_id, each.task].append(each)
        for answers in counted.values():
            assert len({each.author_id for each in answers}) == len(answers), "counted twice"
        said = {key: {a.author_id: a.answer for a in answers} for key, answers in counted.items()}

        finals = {(f.item_id, f.task): f for f in FinalLabel.objects.of(self.project)}
        for key, before in self.finals.items():
            now, acts = finals.get(key), self.acts[key[0]]
            if "removal" in acts or (now and now.answer == self.merged(before.answer)):
                continue
            if before.origin == "identical":
                continue
            assert acts & MAY_CHANGE[before.origin], (before.origin, before.answer, acts)
            if before.origin in DERIVED and (now is None or now.origin in DERIVED):
                were = {who: self.merged(what) for who, what in self.counted.get(key, {}).items()}
                assert said.get(key, {}) != were, "its answers are as they were"
        for key, label in finals.items():
            assert self.merged(label.answer) == label.answer
            before = self.finals.get(key)
            if label.origin in DERIVED and not (
                before and label.answer == self.merged(before.answer)
            ):
                self.is_borne_out(label, counted[key])
        self.finals, self.counted = finals, said

    def is_borne_out(self, label, answers):
        work = [each.assignment for each in answers]
        is_only_imported = label.task not in self.project.tasks and {"import"} == {
            each.method for each in work
        }
        assert len(answers) >= (1 if is_only_imported else self.project.annotators_per_item)
        assert all(each.inspection != "pending" for each in work)
        task = tasks_of(self.project)[label.task]
        if label.origin == "majority" and task.takes_several:
            chosen = Counter(pk for each in answers for pk in concepts_in(each.answer))
            assert label.answer == set_answer(pk for pk in chosen if 2 * chosen[pk] > len(answers))
        elif label.origin == "agreement" or task.is_categorical:
            alike = 0
            for each in answers:
                unasked = {*each.assignment.left_out, *task.left_out(self.project)}
                alike += task.same(*(task.without(a, unasked) for a in (each.answer, label.answer)))
            assert alike == len(answers) or (
                label.origin == "majority" and 2 * alike > len(answers)
            )

    def repeats_have_the_labels_of_the_coded_one(self):
        items = Item.objects.of(self.project)
        for repeat in items.filter(same_as__isnull=False):
            assert items.filter(pk=repeat.same_as_id, same_as=None).exists()
            assert not repeat.open_seats
            for task in TASKS:
                own, coded = (self.finals.get((pk, task)) for pk in (repeat.pk, repeat.same_as_id))
                if own is None or own.origin == "identical":
                    assert (own and own.answer) == (coded and coded.answer)

    def nobody_is_paid_twice(self):
        periods = [None, *self.project.pay_periods.values_list("pk", flat=True)]
        paid = [row for period in periods for row in statements.work_paid(self.project, period)]
        times = Counter((each.person_id, each.item_id, each.purpose) for each in paid)
        assert set(times.values()) <= {1}

    def no_assignment_is_empty(self):
        for assignment in Assignment.objects.filter(project=self.project):
            assert assignment.tasks, (assignment.purpose, assignment.state)

    def every_unfinished_item_is_within_reach_or_listed(self):
        present = self.project.memberships.filter(is_active=True, person__is_imported=False)
        members = list(present.select_related("project", "person"))
        listed = set(stuck.stuck_items(self.project).values_list("pk", flat=True))
        for item in Item.objects.of(self.project):
            with without_trace():
                afresh = lock_item(item.pk, self.project)
                settle(afresh, changed=())
            assert (item.status, item.open_seats) == (afresh.status, afresh.open_seats)
            waits = item.status != "done" and not item.same_as_id
            is_stuck = waits and not any(reaches(m, item) for m in members)
            assert is_stuck == (item.pk in listed), item.status


def reaches(member, item):
    """Whether the person can do something about the item now."""
    project = member.project
    if item.status == "inspecting":
        # What they are labelling themselves comes to them afterwards.
        waiting = inspection.awaiting_inspection(project).filter(item=item)
        return member.is_manager and waiting.exclude(person=member.person_id).exists()
    if item.status == "disputed":
        assert adjudication.differing_answers(item), "there is nothing to settle"
        is_voted_on = Item.objects.filter(votes.awaits_vote(project), pk=item.pk).exists()
        return is_voted_on or adjudication.to_adjudicate(member).filter(pk=item.pk).exists()
    if item.assignments.filter(person=member.person_id, state="open", purpose="work").exists():
        return True
    with without_trace():
        is_offered = available_to(member).filter(pk=item.pk).exists()
        # As in a batch, since they may have another item in hand.
        return is_offered and bool(
            take_seat(lock_item(item.pk, project), member.person, method="batch")
        )
