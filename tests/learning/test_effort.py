"""A suggester that is worse than a blank page is withdrawn."""

from django.urls import reverse

from annotate.jobs.models import Job
from annotate.learning.suggestions.effort import follow_labels
from tests.factories import make_member, make_project
from tests.learning.scenes import add, command, predictions, suggestions, write

TEXT = "Parks are good for town number {}. Trees clean the air there. Children can play outside."


def essays(numbers, spans=(), split="train"):
    labels = {"labelled": ["structure"], "spans": list(spans), "split": split}
    return [{"id": f"e{n}", "text": TEXT.format(n), **labels} for n in numbers]


def test_the_rules_are_withdrawn_with_the_reason_and_return_if_later_labels_suit_them(
    client, tmp_path
):
    project = make_project("essays")
    add(project, essays([99]), labels="ignore")
    add(project, essays([10, 11, 12]) + essays([13, 14], split="test"))
    command("suggest")
    (made,) = suggestions(project, "structure")
    file = write(tmp_path / "new.jsonl", essays([98]))

    add(project, essays([15, 16]))
    assert predictions(project, file)[0]["spans"] == []
    Job.objects.all().delete()
    follow_labels()
    assert Job.objects.get().kind == "suggest"
    command("suggest")

    assert suggestions(project, "structure") == []
    client.force_login(make_member(project, "manager").person)
    page = client.get(reverse("learning:models", args=[project.slug])).text
    assert "Suggestions are off" in page and "takes 15 edits, against 0" in page
    Job.objects.all().delete()
    follow_labels()
    assert not Job.objects.exists()

    add(project, essays(range(20, 30), made.answer["spans"]))
    command("suggest")
    assert [each.answer for each in suggestions(project, "structure")] == [made.answer]
