"""What the editors in the browser need to know of an item. It never includes a final label."""

import json
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from django.db.models import F

from annotate.corpus.merged_concepts import after_merge
from annotate.corpus.models import Concept, Item, Project
from annotate.labels.models import Suggestion
from annotate.labels.tasks import Answer, Task, parts_left_out, tasks_of
from annotate.scheme.definitions import version_of
from annotate.scheme.schemes import Scheme
from annotate.wording import translated

# The words behind a less likely choice are mostly noise.
_WORTH_EXPLAINING = 0.1


def editor_context(
    item: Item,
    tasks: Iterable[str],
    answers: Mapping[str, Answer],
    shown: Mapping[str, Any],
    left_out: Collection[str] | None = None,
) -> dict[str, Any]:
    """For `editor/editor.html`. `shown` is by task, as in `Assignment.shown`.

    `left_out` names the optional parts not to ask: by default, those that the project does not.
    """
    project, wanted = item.project, set(tasks)
    asked = {name: task for name, task in tasks_of(project).items() if name in wanted}
    config: dict[str, Any] = {
        "answers": {
            name: task.up_to_date(answers[name]) for name, task in asked.items() if name in answers
        },
        "suggestions": {
            name: {
                "answer": task.as_offered(shown[name]["answer"]),
                "ranking": _ranking(shown[name]),
            }
            for name, task in asked.items()
            if name in shown
        },
    }
    if project.has_essays:
        name = next(each.name for each in project.questions if each.type == "structure")
        config |= {
            "task": name,
            # A page that was set up under another version has to be loaded again.
            "schemeVersion": version_of(project.scheme),
            "text": item.text,
            "paragraphs": item.paragraphs,
            # Links and stances that are all retired are still shown.
            "asks": _parts_in(project.scheme, project, left_out),
            "source": _source(shown.get(name)),
            # A span keeps its score either way, since that is what marks it as only suggested.
            "calibrated": shown.get(name, {}).get("calibrated", False),
        }
    else:
        config |= _for_argument(item, asked.values())
    for name, suggestion in config["suggestions"].items():
        if asked[name].names_concept:
            config["suggestions"][name] = _merged(suggestion, config["merges"])
    concept_count = sum(not concept["is_retired"] for concept in config.get("concepts", []))
    return {
        "item": item,
        "project": project,
        "steps": [
            {"question": task.question, "title": task.title, "source": _source(shown.get(name))}
            for name, task in asked.items()
        ],
        "concept_count": concept_count,
        "lacks_concepts": "concepts" in config and not concept_count,
        "config": json.dumps(config, separators=(",", ":")),
    }


def parts_asked(project: Project, left_out: Collection[str] | None = None) -> dict[str, bool]:
    """Whether the essay editor offers stances and links. A scheme may have none."""
    return _parts_in(project.scheme.offered(), project, left_out)


def _parts_in(
    scheme: Scheme, project: Project, left_out: Collection[str] | None
) -> dict[str, bool]:
    left_out = parts_left_out(project) if left_out is None else left_out
    parts = {"stances": scheme.stances, "relations": scheme.links}
    return {part: bool(terms) and part not in left_out for part, terms in parts.items()}


def _ranking(suggestion: Mapping[str, Any]) -> list[dict[str, Any]]:
    """With scores only if the project's labels back them."""
    hidden = set() if suggestion.get("calibrated") else {"score"}
    ranking = []
    for choice in suggestion["ranking"]:
        noise = {"words"} if choice["score"] < _WORTH_EXPLAINING else set()
        ranking.append({key: choice[key] for key in choice if key not in hidden | noise})
    return ranking


def _merged(suggestion: Mapping[str, Any], merges: Mapping[int, int]) -> dict[str, Any]:
    """With the concepts that would be stored. Two that became one keep the better place."""
    ranking: dict[int | None, dict[str, Any]] = {}
    for ranked in (after_merge(each, merges) for each in suggestion["ranking"]):
        ranking.setdefault(ranked.get("concept"), ranked)
    return {"answer": after_merge(suggestion["answer"], merges), "ranking": list(ranking.values())}


def _source(suggestion: Mapping[str, Any] | None) -> str:
    return str(Suggestion.Kind(suggestion["kind"]).label) if suggestion else ""


def _for_argument(item: Item, tasks: Collection[Task]) -> dict[str, Any]:
    options = {
        task.name: [
            {"id": option.name, "name": str(option), "description": translated(option.definition)}
            | ({"retired": True} if option.retired else {})
            for option in sorted(task.question.options, key=lambda option: option.retired)
        ]
        for task in tasks
        if task.is_categorical
    }
    concepts = _concepts(item) if any(task.names_concept for task in tasks) else {}
    return {"openConcept": item.open_concept, "options": options, **concepts}


def _concepts(item: Item) -> dict[str, Any]:
    """Retired ones are there only to name an earlier answer."""
    offered = Concept.objects.filter(project=item.project_id).for_topic(item.topic_id)
    # With no topic to go by, two concepts may have the same name.
    note = {} if item.topic_id else {"note": F("topic__name")}
    columns = ("id", "name", "description", "is_retired", "merged_into")
    rows: list[dict[str, Any]] = list(offered.values(*columns, **note))
    merges = {row["id"]: into for row in rows if (into := row.pop("merged_into"))}
    return {"concepts": rows, "merges": merges}
