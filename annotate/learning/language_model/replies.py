"""The language model's answer for an item. It is asked once, checked, and kept."""

from collections.abc import Collection
from dataclasses import asdict

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

from annotate.corpus.models import Item, Project
from annotate.labels.locks import lock_items, take_turn
from annotate.labels.tasks import InvalidAnswer, Task, tasks_of
from annotate.learning.examples import TEXT_FIELDS, Text, digest, is_placeholder
from annotate.learning.language_model import arguments, essays
from annotate.learning.language_model.faults import Fault
from annotate.learning.language_model.gate import Gate, server_mark
from annotate.learning.language_model.nearest import NearestExamples
from annotate.learning.language_model.prompts import Prompter
from annotate.learning.models import LanguageModelReply
from annotate.learning.scoring import scoring_of
from annotate.learning.suggesters.contract import Proposal
from annotate.scheme.questions import questions_as_json

# By `Question.type`.
PROMPTERS: dict[str, type[Prompter]] = {
    "structure": essays.EssayPrompter,
    "concept": arguments.ConceptPrompter,
    "open_concept": arguments.OpenConceptPrompter,
    "choice": arguments.ChoicePrompter,
    "sentence": arguments.SentencePrompter,
}


def setup_of(project: Project, task: Task) -> str:
    """A digest of all that a reply depends on, apart from the text and the examples."""
    concepts = project.concepts.active().order_by("pk").values_list("pk", "name", "description")
    return digest(
        [server_mark(), settings.LLM_OPTIONS, settings.LLM_PROMPT_CHARACTERS],
        [project.guidelines, project.own_scheme, task.left_out(project)],
        questions_as_json([task.question]),
        list(concepts) if task.names_concept else [],
    )


def says_nothing(project: Project, text: Text) -> bool:
    """Rules answer a placeholder, so none is sent."""
    return not project.has_essays and is_placeholder(project, text.text, text.open_concept)


def replies_in(project: Project) -> QuerySet[LanguageModelReply]:
    return LanguageModelReply.objects.filter(item__project=project)


class Replies:
    def __init__(self, project: Project, task: Task) -> None:
        self.project, self.task, self.setup = project, task, setup_of(project, task)
        self.stored = replies_in(project).filter(task=task.name, setup=self.setup)
        kind = arguments.ConceptSetPrompter if task.takes_several else PROMPTERS[task.question.type]
        self._prompter = kind(project, task)
        self._nearest = NearestExamples(scoring_of(project, task))

    def is_outdated(self) -> bool:
        """Whether the guidelines or the question have changed, so that a reply would be wasted."""
        project = Project.objects.filter(pk=self.project.pk).first()
        task = project and tasks_of(project).get(self.task.name)
        return not (project and task and setup_of(project, task) == self.setup)

    def to(self, item_id: int, held_out: Collection[int] = ()) -> Proposal | None:
        """None if it gave no valid one. Raises `Interrupted`."""
        if reply := self.stored.filter(item=item_id).first():
            return reply.proposal and Proposal(**reply.proposal)
        gate = Gate(self.project, self.task.name)
        proposal = self._ask(gate, item_id, held_out)
        with transaction.atomic():
            take_turn(self.project.pk)
            gate.check()
            if lock_items([item_id], self.project):
                fields = {"setup": self.setup, "proposal": proposal and asdict(proposal)}
                LanguageModelReply.objects.update_or_create(
                    fields, item_id=item_id, task=self.task.name
                )
        return proposal

    def _ask(self, gate: Gate, item_id: int, held_out: Collection[int]) -> Proposal | None:
        found = Item.objects.of(self.project).filter(pk=item_id)
        item, row = found.first(), found.values_list(*TEXT_FIELDS).first()
        if not (item and row) or says_nothing(self.project, text := Text.from_row(row)):
            return None
        try:
            with gate.noting_faults():
                try:
                    return self._prompter.propose(item, self._nearest.to(text, held_out), gate.ask)
                except InvalidAnswer:
                    raise Fault("nonsense") from None
        except Fault:
            return None
