"""Which encoder a project uses."""

import os

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotate.corpus.models import Project

NONE = "none"
MISSING = gettext_noop(
    "The encoder %(name)s is not on disk, so words are compared by their spelling alone."
)
_VARIABLES = {"essays": "ARGUENDO_ESSAY_ENCODER", "arguments": "ARGUENDO_ARGUMENT_ENCODER"}


def from_environment(project: Project) -> str:
    return os.environ.get(_VARIABLES[project.kind], "").strip()


def is_none(name: str | None) -> bool:
    """Whether the user asked for no encoder. With no name at all, the recipe chooses one."""
    return name is not None and name.lower() == NONE


def missing_note(name: str) -> str:
    return _(MISSING) % {"name": name}
