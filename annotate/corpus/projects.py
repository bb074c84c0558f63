import secrets
from collections.abc import Sequence
from itertools import count

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.text import slugify
from django.utils.translation import gettext as _

from annotate.accounts.models import User
from annotate.corpus.models import Import, Item, Membership, Project, Role
from annotate.errors import Refusal
from annotate.scheme.own_questions import check_names, successor
from annotate.scheme.presets import FIRST_ASKED, FROM_DATA, PLACEHOLDERS, SCHEMES
from annotate.scheme.questions import Question, questions_as_json
from annotate.scheme.schemes import Scheme

UNDER_WAY = (Import.State.STAGING, Import.State.APPLYING, Import.State.PUBLISHED)


@transaction.atomic
def create_project(
    slug: str,
    kind: str,
    *,
    name: str = "",
    language: str = "en",
    manager: User | None = None,
    several_concepts: bool = False,
    scheme: Scheme | str | None = None,
    questions: Sequence[Question] = (),
    queue_order: str = Project.Order.IMPORTED,
) -> Project:
    """`scheme` may be the name of a preset, or `FROM_DATA`."""
    if not _make_free(slug):
        raise Refusal(_("There is already a project called “%(slug)s”.") % {"slug": slug})
    project = unsaved_project(slug, kind, name, language, several_concepts, scheme, questions)
    project.queue_order = queue_order
    project.save()
    if manager:
        Membership.objects.create(project=project, person=manager, role=Role.MANAGER)
    return project


def unsaved_project(
    slug: str,
    kind: str,
    name: str,
    language: str,
    several_concepts: bool = False,
    scheme: Scheme | str | None = None,
    questions: Sequence[Question] = (),
) -> Project:
    """A checked project, with the settings that a new one of its kind has."""
    project = Project(
        slug=slug,
        name=name or slug,
        kind=kind,
        language=language.lower().replace("_", "-").split("-")[0],
        several_concepts=several_concepts,
        tasks=[question.name for question in FIRST_ASKED.get(kind, ())],
    )
    project.placeholders = [] if project.has_essays else PLACEHOLDERS.get(project.language, [])[:]
    if scheme:
        _start_with(project, scheme)
    if questions:
        check_takes_questions(project)
        check_names(questions)
        first = (successor(None, question, is_used=False) for question in questions)
        project.own_questions = questions_as_json(first)
        project.tasks += [question.name for question in questions if not question.retired]
    check_project(project)
    return project


def free_slug(name: str, *, owner: Project | None = None) -> str:
    """A short name that no project has, unless it is the `owner`."""
    stem = slugify(name)[:40].strip("-") or "project"
    slugs = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(slug for slug in slugs if _make_free(slug, owner))


def provisional_slug() -> str:
    return f"new-{secrets.token_hex(6)}"


def _make_free(slug: str, owner: Project | None = None) -> bool:
    """Whether it can be had. A provisional project holds it only while its import is under way."""
    holder = Project.objects.filter(slug=slug).exclude(pk__in=[owner.pk] if owner else [])
    stalled = holder.filter(is_provisional=True).exclude(imports__state__in=UNDER_WAY)
    stalled.update(slug=provisional_slug())
    return not holder.exists()


@transaction.atomic
def pass_step(project: Project, step: str) -> None:
    """Take a step off the project's checklist."""
    row = Project.objects.filter(pk=project.pk)
    passed = row.select_for_update(no_key=True).values_list("passed_steps", flat=True).get()
    if step not in passed:
        row.update(passed_steps=[*passed, step])


def _start_with(project: Project, scheme: Scheme | str) -> None:
    if not project.has_essays:
        raise Refusal(_("Only a project of essays has a scheme."))
    if isinstance(scheme, str):
        choices = {**SCHEMES, FROM_DATA: Scheme()}
        if scheme not in choices:
            raise Refusal(
                _("There is no scheme called “%(name)s”. The choices are %(choices)s.")
                % {"name": scheme, "choices": ", ".join(choices)}
            )
        project.scheme_from_data, scheme = scheme == FROM_DATA, choices[scheme]
    project.scheme = scheme


def check_takes_questions(project: Project) -> None:
    if project.has_essays:
        raise Refusal(_("Only a project of arguments has questions of its own."))


def check_project(project: Project) -> None:
    if project.several_concepts and project.has_essays:
        raise Refusal(_("Only a project of arguments has concepts."))
    if project.has_essays and (project.codes_identical_once or project.shown_columns):
        raise Refusal(_("Only a project of arguments has the settings for surveys."))
    try:
        project.clean_fields(exclude=["tasks"])
    except ValidationError as error:
        faults = (f"{field}: {' '.join(why)}" for field, why in error.message_dict.items())
        raise Refusal(" ".join(faults)) from None


def project_of_job(project_id: int) -> Project:
    project = Project.objects.filter(pk=project_id).first()
    if project is None:
        raise Refusal(_("The project was deleted."))
    return project


def project_named(slug: str) -> Project:
    """For commands, whose user may see every project."""
    project = Project.objects.filter(slug=slug).first()
    if project is None:
        known = ", ".join(Project.objects.order_by("slug").values_list("slug", flat=True))
        hint = f"The projects are: {known}." if known else "Make one with create_project."
        raise Refusal(f"There is no project called “{slug}”. {hint}")
    return project


def has_typed_concepts(project: Project) -> bool:
    """Whether pages should speak of them. Most projects ask about them and get none."""
    typed = Item.objects.of(project).glimpse().exclude(open_concept="")
    return project.asks_typed_concepts and typed.exists()
