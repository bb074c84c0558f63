"""What a suggester must do, and what one that learns must do besides. `registry` lists them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, Literal

from annotate.corpus.models import Project
from annotate.errors import Refusal
from annotate.labels.tasks import Answer, Task
from annotate.learning.examples import Example, Text
from modelling.errors import ModelError
from modelling.progress import Progress


@dataclass(frozen=True)
class Model:
    """A library's model, with what the project needs to know about it."""

    # If a learner made them, they have `save(folder)`.
    weights: Any
    # `Text.mark` of everything that it learned from.
    seen: frozenset[int] = frozenset()
    known_concepts: Sequence[Sequence[Any]] = ()
    encoder: str = ""
    history: Sequence[float | None] = ()
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Lesson:
    """All that a model is made from, apart from its task's labels."""

    recipe: str
    options: Mapping[str, Any]
    unlabelled: Sequence[Text] = ()
    # The model that the suggester `builds_on`, or the one that it `continues`.
    base: Model | None = None
    # The labels of the task that it builds on, for a recipe that does not take that task's model.
    concept_examples: Sequence[Example] = ()
    checkpoint: Path | None = None


@dataclass(frozen=True)
class Proposal:
    """The fields of a `Suggestion`."""

    answer: Answer
    confidence: float
    ranking: list[dict[str, Any]] = field(default_factory=list)


# One for each text: None where there is nothing to suggest.
Proposals = list[Proposal | None]


class Suggester(ABC):
    """Suggests answers to one task of one project. Only `suggest` must be written."""

    # The `Suggestion.Kind` of what it suggests with no labels.
    kind: ClassVar[str] = "rules"
    # The type of the question whose model it needs.
    builds_on: ClassVar[str] = ""
    # How many items at the head of the queue get suggestions in advance. None is all of them.
    look_ahead: ClassVar[int | None] = None
    # The most texts that `suggest` is given at once.
    batch_size: ClassVar[int] = 5000

    def __init__(self, project: Project, task: Task) -> None:
        self.project, self.task = project, task

    @abstractmethod
    def suggest(self, model: Model, texts: Sequence[Text], *, explain: bool) -> Proposals: ...

    def prepare(self, lesson: Lesson, progress: Progress) -> Model:
        """The model that needs no labels."""
        return Model(None)

    def check(self, recipe: str, options: Mapping[str, Any]) -> None:  # noqa: B027
        """Raise `Refusal` for a bad option."""

    def suits_task(self) -> bool:
        """Whether it can suggest anything for the task as the project defines it."""
        return True

    def is_calibrated(self, model: Model) -> bool:
        """Whether training fitted its scores on enough held-out labels to need no further trial."""
        return False

    def context(self) -> Any:
        """What its suggestions depend on besides the model, as JSON."""
        return self.project.language

    def as_asked(self, proposal: Proposal) -> Proposal:
        """Less the parts of an answer that the project leaves out or has retired."""
        left_out = self.task.left_out(self.project)
        offered = self.task.as_offered(proposal.answer)
        return replace(proposal, answer=self.task.without(offered, left_out))


class Learner(Suggester):
    """A suggester whose model is trained on final labels, and stored."""

    # An optional one is done without when it can't be had.
    encoder: ClassVar[Literal["unused", "optional", "needed"]] = "unused"
    # Whether it takes words from items that have no label.
    reads_unlabelled: ClassVar[bool] = False
    # Whether it goes on from the model in use, and from a checkpoint.
    continues: ClassVar[bool] = False
    # Up to this many labels, training is quick enough to repeat for each of several folds.
    most_to_rotate: ClassVar[int] = 0

    @abstractmethod
    def train(
        self, lesson: Lesson, train: Sequence[Example], dev: Sequence[Example], progress: Progress
    ) -> Model: ...

    @abstractmethod
    def load(self, folder: Path) -> Any:
        """The weights that were saved there."""

    def check_imported(self, weights: Any) -> None:
        """Raise `Refusal` for a model from elsewhere that is of no use to this project."""

    def takes_base(self, recipe: str, base_recipe: str) -> bool:
        """Whether it wants the model that it builds on, or else that task's labels."""
        return True


def family(recipe: str) -> str:
    """A recipe's name without its variants, such as `svm` for `svm+ngram`."""
    return recipe.partition("+")[0].strip().lower()


@contextmanager
def refusing(failure: type[Exception] = ModelError) -> Iterator[None]:
    """The libraries' errors are written for users, as refusals are."""
    try:
        yield
    except failure as error:
        raise Refusal(str(error)) from error
