import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from playwright.sync_api import expect

from annotate.learning import plans, selectors
from tests.axe import assert_accessible
from tests.factories import concept, label_next, make_member, make_project, run_jobs
from tests.learning.scenes import add, in_use, labelled_project, trained_project, typed


def url(project, name, *arguments):
    return reverse(f"learning:{name}", args=[project.slug, *arguments])


def test_a_manager_retrains_cancels_and_rolls_back(transactional_db, page_as):
    project = labelled_project()
    run_jobs()
    page = page_as(make_member(project, "manager"))
    page.goto(url(project, "models"))
    expect(page.get_by_text("No worker is running")).to_be_visible()
    concepts = page.locator("[data-task=concept]")

    page.get_by_role("button", name="Retrain").click()
    page.get_by_role("button", name="Cancel").click()
    expect(concepts.locator("[data-outcome=cancelled]")).to_be_visible(timeout=30_000)
    page.get_by_role("button", name="Retrain").click()
    expect(page.locator("[data-job=retrain]")).to_contain_text("Waiting", timeout=30_000)
    run_jobs()
    expect(concepts.locator("[data-version='1']")).to_contain_text("In use", timeout=30_000)
    expect(concepts).to_contain_text("The first suggestion is right 100 times in 100.")
    expect(concepts.locator(".curve circle")).to_have_count(2)
    assert_accessible(page)

    concepts.get_by_role("button", name="Roll back to this").click()
    expect(concepts.locator("[data-version='0']")).to_contain_text("In use", timeout=30_000)
    concepts.get_by_role("link", name="Version 1").click()
    expect(page.get_by_role("row", name="Top-5 100.0")).to_be_visible(timeout=30_000)
    assert_accessible(page)


def test_a_manager_merges_names_splits_and_adds_new_concepts(transactional_db, page_as):
    project = make_project()
    add(project, typed("Ciclovías", "Ciclovías", "Bicicletas", "Teatro"))
    page = page_as(make_member(project, "manager"))
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(url(project, "new_concepts"))
    page.get_by_role("button", name="Group the left-over concepts").click()
    page.locator("[data-job=group_concepts]").wait_for()
    run_jobs()

    for name in "Ciclovías", "Bicicletas", "Teatro":
        page.get_by_label(f"Merge {name}").check()
    assert_accessible(page)
    page.get_by_role("button", name="Merge the ticked proposals").click()
    page.get_by_label("Teatro", exact=True).check()
    page.get_by_label("Name", exact=True).fill("Transporte limpio")
    page.get_by_role("button", name="Split off the ticked spellings").click()
    page.get_by_text("Split off “Teatro”").wait_for()
    page.get_by_role("button", name="Add to the list").first.click()

    page.get_by_text("“Transporte limpio” is in the list. Arguments mapped to it: 3.").wait_for()
    assert [each.name for each in selectors.proposals_of(project)] == ["Teatro"]


def test_typed_concepts_are_spoken_of_once_an_item_has_one(db, client_as):
    project = make_project()
    client = client_as(make_member(project, "manager"))
    results = reverse("reports:results", args=[project.slug])
    for has_one in False, True:
        assert ('data-task="open_concept"' in client.get(url(project, "models")).text) == has_one
        assert ("a participant typed" in client.get(results).text) == has_one
        if not has_one:
            add(project, typed("Teatro"))


def test_acceptance_counts_only_the_answers_given_beside_a_versions_suggestions(client_as):
    project = trained_project()
    manager = make_member(project, "manager")
    for name in "Dignidad", "Justicia", "Igualdad", "Respeto":
        label_next(manager, concept=concept(project, name))
    rows = selectors.overview(project)[0].rows
    assert [(row.shown, row.accepted) for row in rows] == [(4, 0.75), (0, None)]
    assert "75.0%" in client_as(manager).get(url(project, "models")).text


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ("terms = unigram\n\nencoder=none", None),
        ("terms=all", "terms must be one of"),
        ("terms", "KEY=VALUE"),
        ("encoder=/srv/encoders/own", "Only an administrator"),
    ],
)
def test_the_recipe_and_schedule_are_checked_before_they_are_saved(client_as, options, error):
    project = make_project()
    values = {"recipe": "svm", "options": options, "after_labels": 50}
    response = client_as(make_member(project, "manager")).post(url(project, "plan", "mode"), values)
    plan = plans.plan_of(project, "mode")
    if error:
        assert error in response.text and plan.pk is None
    else:
        assert (plan.recipe, plan.options["terms"], plan.after_labels) == ("svm", "unigram", 50)


def test_a_model_is_downloaded_and_uploaded(client_as):
    source, target = trained_project(), make_project()
    export = url(source, "export_model", source.model_versions.get(number=1).pk)
    content = b"".join(client_as(make_member(source, "manager")).get(export).streaming_content)
    client, form = client_as(make_member(target, "manager")), url(target, "import_model")

    refused = client.post(form, {"file": SimpleUploadedFile("m.zip", content[:50])})
    assert "m.zip is not a model that can be imported" in refused.text
    client.post(form, {"file": SimpleUploadedFile("m.zip", content)})
    run_jobs()

    assert in_use(target) == 1
    assert "Imported as version 1" in client.get(url(target, "models")).text
