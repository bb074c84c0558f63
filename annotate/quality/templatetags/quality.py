import json
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from django import template
from django.utils.formats import number_format
from django.utils.translation import gettext as _

from annotate.corpus.merged_concepts import after_merges, merges_in
from annotate.corpus.models import Item, Membership
from annotate.editor.maps import graph_of
from annotate.labels.tasks import tasks_of
from annotate.quality.answers import Column, concept_names
from annotate.quality.pay import statements
from annotate.quality.people import feedback, qualification, standing
from annotate.quality.review import adjudication
from annotate.quality.review.differences import Differences, marks_text
from annotate.quality.validation import samples

register = template.Library()
register.filter("was_stopped", standing.was_stopped)
register.filter("standing_title", standing.title_of)


@register.filter
def explained_split(split: str) -> str:
    return str(Item.SPLITS_EXPLAINED[split])


@register.filter
def money(amount: Decimal) -> str:
    return number_format(statements.money(amount), force_grouping=True)


@register.filter
def percent(share: float | None) -> str:
    return "–" if share is None else f"{number_format(round(100 * share, 1), 1)}%"


@register.inclusion_tag("quality/parts/side_by_side.html", takes_context=True)
def side_by_side(
    context: template.Context, item: Item, columns: Sequence[Column]
) -> dict[str, Any]:
    """The item with each column's answers: marked essays, or an argument over a table."""
    project = item.project = context["project"]
    if "concept_names" not in context.render_context:
        # Undoing an import may delete a concept that a validation's copy of a label names.
        known = defaultdict(lambda: _("A deleted concept"), concept_names(project))
        context.render_context["concept_names"] = known
        context.render_context["merges"] = merges_in(project)
    names, rows = context.render_context["concept_names"], []
    given = [after_merges(column.answers, context.render_context["merges"]) for column in columns]
    for task in tasks_of(project).values():
        answers = [each.get(task.name) for each in given]
        if any(answers):
            asked = [task.without(answer, task.left_out(project)) for answer in answers if answer]
            differs = len(set(map(task.comparable, asked))) > 1
            cells = [task.describe(answer, names) if answer else "" for answer in answers]
            rows.append({"title": task.title, "cells": cells, "differs": differs})
    marking = next(filter(marks_text, tasks_of(project).values()), None)
    essays = [(column.title, marking and column.answers.get(marking.name)) for column in columns]
    return {"project": project, "item": item, "columns": columns, "rows": rows, "essays": essays}


@register.inclusion_tag("quality/parts/where_they_differ.html", takes_context=True)
def where_they_differ(
    context: template.Context, item: Item, columns: Sequence[Column]
) -> dict[str, Any]:
    """Only the components and links that differ, which whole essays hide. Arguments get nothing."""
    project = item.project = context["project"]
    given = {
        name: [task.without(column.answers[name], task.left_out(project)) for column in columns]
        for name, task in tasks_of(project).items()
        if marks_text(task) and len(columns) > 1 and all(name in c.answers for c in columns)
    }
    differences = Differences(item, given, [column.title for column in columns])
    return {"project": project, "decisions": differences.about_points}


@register.inclusion_tag("quality/parts/argument_map.html", takes_context=True)
def argument_map(
    context: template.Context, item: Item, columns: Sequence[Column]
) -> dict[str, Any]:
    """Each column's map, after those that lay differing answers over one another."""
    project = context["project"]
    task = next(filter(marks_text, tasks_of(project).values()), None)
    if task is None:
        return {}
    given = [
        (each, task.without(each.answers[task.name], task.left_out(project)))
        for each in columns
        if task.name in each.answers
    ]
    people = [pair for pair in given if not pair[0].is_final]
    overlays = [people, given] if len(people) < len(given) else [people]
    graphs = []
    for pairs in [*(each for each in overlays if len(each) > 1), *([pair] for pair in given)]:
        names = [column.short or column.title for column, _answer in pairs]
        graph = graph_of(item.text, [answer for _column, answer in pairs], names)
        if len(pairs) == 1:
            graphs.append((pairs[0][0].title, graph))
        elif graph["differs"]:
            graphs.append((_("Differences: %(names)s") % {"names": ", ".join(names)}, graph))
    return {
        "item": item,
        "titles": [title for title, _graph in graphs],
        "graphs": json.dumps([graph for _title, graph in graphs], ensure_ascii=False),
    }


@register.inclusion_tag("quality/parts/other_work.html", takes_context=True)
def other_work(context: template.Context) -> dict[str, Any]:
    """For a member's home page: links to whatever applies to them besides labelling."""
    membership: Membership = context["membership"]
    result = qualification.qualification_of(membership)
    return {
        "project": membership.project,
        "to_adjudicate": adjudication.to_adjudicate(membership).count(),
        "to_validate": samples.to_validate(membership).count(),
        "has_result": result is not None and result.score is not None,
        "has_feedback": feedback.verdicts_for(membership).exists(),
        "has_pay": membership.project.pay_rates.exists(),
    }
