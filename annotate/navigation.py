"""A project's sections and their pages. Both rows of the header are drawn from this one table.

Any other address belongs to the page whose own address it continues: `models/7/` to Models.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from django.http import HttpRequest
from django.urls import reverse
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from annotate.corpus.models import Membership, Project
from annotate.corpus.projects import has_typed_concepts

ESSAYS, ARGUMENTS = Project.Kind.ESSAYS, Project.Kind.ARGUMENTS


@dataclass(frozen=True, eq=False)
class Page:
    route: str
    title: str | Promise
    # The one kind of project that has it, if not both.
    kind: str = ""
    for_annotators: bool = False
    # While this is false, its tab waits under "More".
    is_in_use: Callable[[Project], bool] = lambda project: True
    # Whether the filters of one report carry over to it.
    takes_filters: bool = False
    # Routes that belong here, though their addresses lie elsewhere.
    adopts: tuple[str, ...] = ()

    def is_for(self, member: Membership) -> bool:
        return self.kind in ("", member.project.kind) and (member.is_manager or self.for_annotators)


@dataclass(frozen=True, eq=False)
class Section:
    title: str | Promise
    pages: list[Page]
    title_for_essays: str | Promise = ""

    def title_in(self, project: Project) -> str | Promise:
        return (self.title_for_essays or self.title) if project.has_essays else self.title


def _seldom(project: Project) -> bool:
    return False


def _vets_people(project: Project) -> bool:
    return project.requires_qualification or project.requires_supervision


def _validates(project: Project) -> bool:
    return project.validations.exists()


def _pays(project: Project) -> bool:
    return project.pay_rates.exists()


SECTIONS = [
    Section(
        pgettext_lazy("verb", "Label"),
        [
            Page("labelling:home", _("My work"), for_annotators=True),
            Page("reports:overview", _("Progress"), takes_filters=True),
            Page("learning:models", _("Models")),
        ],
    ),
    Section(
        _("Data"),
        [
            Page("reports:items", _("Items")),
            Page("exchange:imports", _("Import")),
            Page("exchange:export", _("Export")),
            Page("projects:personal_data", _("Personal data")),
        ],
    ),
    Section(
        _("Codebook"),
        [
            Page("projects:scheme", _("Scheme"), ESSAYS),
            Page(
                "projects:concepts",
                _("Concepts"),
                ARGUMENTS,
                for_annotators=True,
                adopts=("exchange:concepts",),
            ),
            Page("learning:proposals", _("Proposed concepts"), ARGUMENTS),
            Page(
                "learning:new_concepts",
                _("Typed concepts"),
                ARGUMENTS,
                is_in_use=has_typed_concepts,
            ),
            Page("projects:topics", _("Topics"), ARGUMENTS),
            Page("projects:questions", _("Own questions"), ARGUMENTS),
        ],
        title_for_essays=_("Scheme"),
    ),
    Section(
        _("Quality"),
        [
            Page("quality:review", _("Review")),
            Page("quality:differences", _("Differences")),
            Page("quality:questions", _("Questions")),
            Page("reports:agreement", _("Agreement"), takes_filters=True),
            Page("reports:annotators", _("Annotators"), takes_filters=True),
            Page("reports:steering", _("Helping or steering?"), takes_filters=True),
            Page("quality:stuck", _("Stuck"), is_in_use=_seldom),
            Page("quality:disputes", _("Disputed by a model"), is_in_use=_seldom),
            Page("quality:standing", _("Qualification and supervision"), is_in_use=_vets_people),
            Page("quality:validations", _("Validation"), is_in_use=_validates),
        ],
    ),
    Section(
        _("Results"),
        [
            Page("reports:results", _("Shares"), takes_filters=True),
            Page("reports:groups", _("By group")),
            Page("reports:together", _("What goes together"), ARGUMENTS),
            Page("reports:quotations", _("Quotations"), ARGUMENTS),
            Page("reports:report", _("The report")),
            Page("reports:sample", _("Random sample")),
            Page("reports:machine", _("Machine labels")),
        ],
    ),
    Section(
        _("Settings"),
        [
            Page("projects:settings", _("General")),
            Page("projects:workflow", _("Workflow")),
            Page("projects:members", _("People")),
            Page("projects:jobs", _("Jobs")),
            Page("labelling:batches", _("Batches"), is_in_use=_seldom),
            Page("quality:pay", _("Pay"), is_in_use=_pays),
            Page("projects:delete_project", _("Delete the project"), is_in_use=_seldom),
        ],
    ),
]


@cache
def _address(route: str) -> str:
    """Within a project."""
    return reverse(route, args=["slug"]).removeprefix(reverse("projects:enter", args=["slug"]))


def home_of(address: str) -> Page | None:
    """The page that an address within a project belongs to."""
    starts = {
        _address(route): page
        for section in SECTIONS
        for page in section.pages
        for route in (page.route, *page.adopts)
    }
    return starts.get(max(filter(address.startswith, starts), key=len, default=""))


@dataclass(frozen=True)
class Link:
    url: str
    title: str | Promise
    # The value of `aria-current`: "page" on the page itself, "true" within it, or nothing.
    current: str
    takes_filters: bool


@dataclass
class Navigation:
    """Nothing is worked out until a template asks, so fragments pay nothing for it."""

    member: Membership
    path: str

    @cached_property
    def root(self) -> str:
        return reverse("projects:enter", args=[self.member.project.slug])

    @cached_property
    def _offered(self) -> dict[Section, list[Page]]:
        pages = {each: [p for p in each.pages if p.is_for(self.member)] for each in SECTIONS}
        return {section: theirs for section, theirs in pages.items() if theirs}

    @cached_property
    def _page(self) -> Page:
        page = home_of(self.path.removeprefix(self.root))
        if page and (self.member.is_manager or page.for_annotators):
            return page
        # To an annotator, settling a difference or validating is part of their work.
        return SECTIONS[0].pages[0]

    @cached_property
    def _siblings(self) -> dict[Page, bool]:
        """The current section's pages, and whether each has a tab of its own."""
        pages = next((p for section, p in self._offered.items() if self._page in section.pages), [])
        return {page: page is self._page or page.is_in_use(self.member.project) for page in pages}

    def sections(self) -> list[Link]:
        return [
            self._link(pages[0], section.title_in(self.member.project), self._page in section.pages)
            for section, pages in self._offered.items()
        ]

    def tabs(self) -> list[Link]:
        shown = [page for page, has_tab in self._siblings.items() if has_tab]
        return self._links(shown) if len(self._siblings) > 1 else []

    def more(self) -> list[Link]:
        return self._links([page for page, has_tab in self._siblings.items() if not has_tab])

    def _links(self, pages: list[Page]) -> list[Link]:
        return [self._link(page, page.title, page is self._page) for page in pages]

    def _link(self, page: Page, title: str | Promise, is_current: bool) -> Link:
        url = self.root + _address(page.route)
        current = "page" if url == self.path else "true" if is_current else ""
        return Link(url, title, current, page.takes_filters)


def navigation(request: HttpRequest) -> dict[str, Any]:
    member = getattr(request, "membership", None)
    if member is None:
        return {}
    return {
        "membership": member,
        "project": member.project,
        "navigation": Navigation(member, request.path),
    }
