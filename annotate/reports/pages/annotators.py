from typing import Any

from django.utils.translation import gettext as _

from annotate.reports.pages.base import Page, report_page
from annotate.reports.tables import Cell, Column, Table
from annotate.reports.wording import count, percent, seconds


@report_page("annotators", "reports/annotators.html")
def annotators(page: Page) -> dict[str, Any]:
    # Each column's key in the report, and the selection of items behind it.
    layout = [
        ("finished", "answered", Column(_("Items"), count)),
        ("seconds", "worked", Column(_("Median time"), seconds, has_intervals=True)),
        ("accuracy", "wrong", Column(_("Accuracy"), percent, has_intervals=True, scale=(0, 1))),
        ("unchecked", "unchecked", Column(_("Unchecked answers"), count)),
        ("gold_accuracy", "gold_wrong", Column(_("On gold items"), percent, has_intervals=True)),
        ("inspected", "inspected", Column(_("Inspected"), count)),
        ("corrected", "corrected", Column(_("Corrected"), count)),
        ("rejected", "rejected", Column(_("Rejected"), count)),
        ("skipped", "skipped", Column(_("Skipped"), count)),
    ]
    rows = [
        [
            Cell(page.names.person(row["person"])),
            *(Cell(row[key], page.items(show, person=row["person"])) for key, show, _c in layout),
        ]
        for row in page.figures.get("people", [])
    ]
    note = _(
        "An answer is correct when it was approved, or else when it matches the final label. "
        "Unchecked answers are left out, so accuracy runs high until differences are settled. "
        "An accuracy links to the mistakes behind it."
    )
    columns = [Column(_("Person")), *(column for *_keys, column in layout)]
    return {"tables": [Table("annotators", _("By person"), columns, rows, note)] if rows else []}
