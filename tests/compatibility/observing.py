"""What a release shows of the fixture. The test runs this inside an installation that opened it."""

import json
import sys
from io import StringIO


def printed(*command):
    from django.core.management import call_command

    call_command(*command, stdout=(output := StringIO()))
    return output.getvalue()


def predictions(version):
    """The suggested spans and links of a few essays, or the first choice for many arguments."""
    from annotate.corpus.models import Item
    from annotate.learning.examples import TEXT_FIELDS, Text
    from annotate.learning.suggestions.current import Suggesters

    project, suggesters = version.project, Suggesters(version.project, stores=False)
    suggesters.pin(version)
    suggester = suggesters[version.task]
    rows = Item.objects.of(project).order_by("key").values_list(*TEXT_FIELDS)
    texts = [
        text for text in map(Text.from_row, rows) if text.is_asked(suggesters.tasks[version.task])
    ]
    proposals = suggester.propose(texts[: 4 if project.has_essays else 60], explain=False)
    return [
        f"{number} {part}"
        for number, proposal in enumerate(proposals)
        for part in (
            [(span["start"], span["end"], span["label"]) for span in proposal.answer["spans"]]
            if project.has_essays
            else [sorted(proposal.answer.items())]
        )
    ]


def observe_exports():
    from annotate.corpus.models import Project

    return {
        f"{slug} {labels}": printed("export_data", slug, f"--labels={labels}")
        for slug in Project.objects.values_list("slug", flat=True)
        for labels in ("final", "annotations")
    }


def observe():
    from annotate.learning.models import ModelVersion

    return {
        "exports": observe_exports(),
        "predictions": {
            f"{version.project.slug} {version.task} {version.number}": predictions(version)
            for version in ModelVersion.objects.filter(number__gt=0)
        },
    }


def carry_on(password, token):
    """People log in as before, finish the drafts that they left, and a model learns from them."""
    from django.test import Client
    from django.urls import reverse

    from annotate.corpus.models import Project
    from annotate.labels.models import Assignment
    from annotate.learning.plans import plan_of
    from annotate.learning.suggesters.registry import trainable_tasks
    from annotate.navigation import SECTIONS

    def visitor(name):
        client = Client(headers={"Host": "localhost"})
        assert client.post("/login/", {"username": name, "password": password}).status_code == 302
        return client

    manager, annotator = visitor("manager"), visitor("annotator1")
    program = Client(headers={"Host": "localhost", "Authorization": f"Bearer {token}"})
    for project in Project.objects.all():
        assert not any(plan_of(project, task).as_labels_grow for task in trainable_tasks(project))
        # None of them was ever scored on enough labels.
        assert not project.model_versions.filter(is_calibrated=True).exists()
        pages = (page for section in SECTIONS for page in section.pages)
        for route in [page.route for page in pages if page.kind in ("", project.kind)]:
            assert manager.get(reverse(route, args=[project.slug])).status_code == 200, route
        assert program.get(reverse("api:items", args=[project.slug])).status_code == 200

        left = Assignment.objects.get(project=project, draft__isnull=False)
        assert annotator.get(reverse("labelling:revisit", args=[project.slug, left.pk])).content
        answers = {"answers": json.dumps(left.draft["answers"])}
        submit = reverse("labelling:submit", args=[project.slug, left.pk])
        assert annotator.post(submit, answers, headers={"HX-Request": "true"}).status_code == 200
        assert left.annotations.count() == len(left.tasks)
    assert "version 3" in printed("retrain", "sample-arguments", "--task=concept", "--force")


if __name__ == "__main__":
    import django

    django.setup()
    if len(sys.argv) == 1:
        print(json.dumps(observe_exports()))
    else:
        printed("migrate")
        print(json.dumps(observe()))
        carry_on(*sys.argv[1:])
