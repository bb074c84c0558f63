from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from annotate.corpus.models import Item
from annotate.errors import Refusal
from annotate.jobs.models import Job
from annotate.jobs.runs import Cancelled
from annotate.jobs.services import cancel, run_now
from annotate.learning import plans
from annotate.learning.examples import Text, digest
from annotate.learning.suggestions.current import Suggesters
from annotate.learning.training import retraining_jobs
from annotate.learning.versions import records, store
from annotate.setup.removal.erasure import erase_item
from tests.factories import CONCEPTS, concept, label_next, make_member, make_project, run_jobs
from tests.learning.scenes import (
    CUES,
    add,
    arguments,
    command,
    corrupt,
    in_use,
    labelled_project,
    predictions,
    scores,
    suggested_by,
    suggestions,
    trained_project,
    write,
)


def version(project, number, task="concept"):
    return project.model_versions.get(task=task, number=number)


def learned_from(project, row):
    return Text(row["text"]).mark in Suggesters(project)["concept"].model.seen


@pytest.mark.both_databases
def test_a_better_model_is_promoted_and_makes_the_suggestions():
    project = labelled_project()
    run_jobs()
    assert {each.kind for each in suggestions(project)} == {"names"}

    assert "Promoted version 1. It scores 100.0 against" in command("retrain")

    assert [(each.kind, each.answer) for each in suggestions(project)] == [
        ("learned", concept(project, name)) for name in CONCEPTS
    ]
    first = version(project, 1)
    assert (first.labels, first.scores["dev"]["items"], first.scores["test"]["items"]) == (
        42,
        35,
        7,
    )
    assert version(project, 0).score == first.rival_score < 1


def test_with_nothing_new_it_says_so_and_trains_nothing():
    assert "no project yet" in command("retrain")
    assert "no final label yet" in command("retrain", make_project().slug)
    project = trained_project()
    add(project, arguments(1, "test") + arguments(1, "train", labelled=False))

    assert "Nothing new to learn since version 1" in command("retrain", project.slug)
    assert "rules suggest these" in command("retrain", project.slug, "--task", "normalisation")
    assert project.model_versions.filter(number__gt=1).count() == 0


def test_neither_a_tie_nor_a_worse_model_replaces_the_current_one():
    project = trained_project()
    assert "Kept the current model: version 2" in command("retrain", project.slug, "--force")
    assert version(project, 2).score == version(project, 2).rival_score

    add(project, arguments(12, "train", shift=1))
    assert "Kept the current model: version 3" in command("retrain", project.slug)
    assert version(project, 3).score < version(project, 3).rival_score
    assert in_use(project) == 1
    assert "Nothing new" in command("retrain", project.slug)


def test_only_the_final_labels_of_train_items_that_are_not_gold_or_erased_are_learned():
    project = labelled_project(annotators_per_item=2)
    kept, erased, gold, undecided = arguments(1, "train")[:4]
    dev, test = arguments(1, "dev")[0], arguments(1, "test")[0]
    add(project, [kept, erased, dev, test])
    add(project, [gold], labels="gold")
    add(project, [undecided], annotator="ana")
    erase_item(Item.objects.get(key=erased["id"]), by=make_member(project, "manager").person)

    command("retrain", project.slug)

    assert learned_from(project, kept)
    assert not any(learned_from(project, row) for row in (erased, gold, undecided, dev, test))
    assert version(project, 1).labels == 43


def test_the_test_split_does_not_choose():
    project = make_project()
    add(project, arguments(6, "train") + arguments(5, "dev") + arguments(20, "test", shift=1))
    assert "Promoted" in command("retrain")
    assert version(project, 1).scores["test"]["top1"] == 0


def test_labels_made_without_suggestions_decide_when_there_are_enough():
    project = make_project()
    add(project, arguments(6, "train") + arguments(5, "dev") + arguments(6, "dev", labelled=False))
    run_jobs()
    copier = make_member(project)
    for suggestion in suggestions(project):
        label_next(copier, concept=suggestion.answer)

    output = command("retrain")

    assert "Promoted version 1. It scores 100.0" in output
    assert "on 35 items" in output and "made without suggestions" in output
    assert version(project, 1).scores["dev"]["items"] == 77


def test_with_no_dev_labels_train_labels_are_held_out_in_turns():
    project = make_project()
    add(project, arguments(4, "train"))

    output = command("retrain")

    assert "Promoted" in output and "set aside for comparing models (0)" in output
    assert version(project, 1).labels == 28
    assert set(Item.objects.values_list("split", flat=True)) == {"train"}


def test_a_model_that_only_remembers_its_labels_does_not_win_on_them():
    project = make_project()
    rows = arguments(4, "train")
    add(project, [{**row, "text": f"hoja {digest(n)[:12]}"} for n, row in enumerate(rows)])
    command("retrain")
    assert version(project, 1).scores["dev"]["top1"] < 0.5


def test_a_large_project_with_no_dev_labels_holds_out_one_part():
    project = make_project()
    add(project, arguments(100, "train"))
    assert "held out for this run (70)" in command("retrain")
    assert (in_use(project), version(project, 1).labels) == (1, 630)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (arguments(1, "train")[:1], "too few final labels"),
        (arguments(1, "dev"), "no item that models learn from"),
        (arguments(1, "train", text="."), "too few final labels"),
        (arguments(1, "train")[:2], "version 1"),
        (arguments(3, "train", concept="Justicia"), "version 1"),
    ],
)
def test_a_tiny_project_gets_an_answer_and_no_error(rows, message):
    add(make_project(), rows)
    assert message in command("retrain")


def test_a_single_concept_with_no_topic_is_suggested_and_cannot_be_bettered(tmp_path):
    command("create_project", "one", "--kind", "arguments")
    rows = [{"text": row["text"], "concept": "Paz"} for row in arguments(1, "train")]
    command("import_data", "one", write(tmp_path / "rows.jsonl", rows))
    assert "Kept the current model" in command("retrain", "one")


def test_each_task_with_labels_is_trained(tmp_path):
    project = labelled_project(tasks=["concept", "open_concept", "mode"])
    for split, each in ("train", 6), ("dev", 5), ("test", 1):
        rows = arguments(each, split, labelled=False)
        add(project, [{**r, "mode": "fact" if "voto" in r["text"] else "value"} for r in rows])
        # What people typed means another concept than their arguments suggest.
        rows = arguments(each, split, shift=1)
        add(project, [{**row, "open_concept": f"lo de {row['text'].split()[2]}"} for row in rows])

    assert command("retrain").count("Promoted version 1") == 3

    found = scores(project)
    assert (found["open_concept"]["top1"], found["mode"]["f_macro"]) == (1, 1)
    assert set(suggested_by(project, "mode")) == {1}
    assert command("retrain").count("Nothing new") == 3


@pytest.mark.parametrize("recipe", ["majority", "svm+bigram+count", "logistic-regression"])
def test_a_baseline_is_chosen_by_name_and_can_be_scored_without_being_used(recipe):
    project = trained_project()
    assert "Kept" in command("retrain", "--recipe", recipe, "--option", "seed=3")
    assert (version(project, 2).recipe, version(project, 2).options["seed"]) == (recipe, "3")
    found = scores(project, "--number", 2)["concept"]
    assert (found["version"], found["top1"]) == (2, 1 / 7 if recipe == "majority" else 1)


def test_a_recipe_is_kept_for_later_runs_only_on_request():
    project = make_project()
    command("retrain", "--recipe", "svm", "--option", "terms=unigram", "--remember")
    add(project, arguments(6, "train") + arguments(5, "dev"))
    command("retrain", "--recipe", "majority")
    add(project, arguments(1, "train"))
    command("retrain")
    assert [version(project, number).recipe for number in (1, 2)] == ["majority", "svm"]
    assert version(project, 2).options["terms"] == "unigram"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--recipe", "paper"], "no recipe 'paper' for concept. Choose from: default"),
        (["--recipe", "no-labels"], "no recipe 'no-labels'"),
        (["--task", "structure"], "no model for “structure”"),
        (["--option", "epochs"], "KEY=VALUE"),
        (["--option", "epochs=many"], "epochs must be a whole number"),
        (["--option", "colour=red"], "no option 'colour'"),
        (["--option", "encoder=/no/such/folder"], "/no/such/folder': The folder does not"),
    ],
)
def test_a_bad_choice_is_refused_and_changes_nothing(words, message):
    project = labelled_project()
    with pytest.raises(Refusal, match=message):
        command("retrain", project.slug, *words)
    assert not project.model_versions.filter(number__gt=0).exists()


def test_an_encoder_that_cannot_be_downloaded_is_noted_and_done_without(monkeypatch):
    monkeypatch.setenv("ARGUENDO_ARGUMENT_ENCODER", "arguendo-tests/not-on-disk")
    monkeypatch.setattr("annotate.learning.suggestions.current.can_download", lambda name: False)
    project = labelled_project()
    assert "not-on-disk is not on disk" in command("retrain")
    assert (in_use(project), version(project, 1).encoder) == (1, "")


def test_a_recipe_picks_the_projects_of_its_kind():
    make_project("essays")
    project = labelled_project()
    assert "Promoted" in command("retrain", "--recipe", "svm")
    assert in_use(project) == 1


def test_a_cancelled_run_leaves_no_version_and_no_file():
    project = labelled_project()

    def cancel_when_saving(share, message):
        if message == "Saving the model":
            cancel(Job.objects.get(kind="retrain"))

    with pytest.raises(Cancelled):
        arguments = {"project_id": project.pk, "task": "concept"}
        run_now("retrain", arguments, on_progress=cancel_when_saving)

    (zero,) = project.model_versions.all()
    files = default_storage.listdir(store.folder_of(project.pk))[1]
    assert zero.is_current and [zero.file.rpartition("/")[2]] == files


@pytest.mark.both_databases
def test_a_rollback_during_training_stands():
    project = labelled_project()
    command("retrain", "--recipe", "majority")
    records.make_current(version(project, 1))

    def roll_back(share, message):
        if message == "Saving the model":
            records.make_current(version(project, 0))

    arguments = {"project_id": project.pk, "task": "concept", "force": True}
    outcome = run_now("retrain", arguments, on_progress=roll_back)

    assert "changed while it trained" in outcome["message"]
    assert in_use(project) == 0


@pytest.mark.both_databases
def test_only_one_run_at_a_time_for_a_task():
    project = labelled_project()
    (job,) = retraining_jobs.request_retraining(project)
    assert retraining_jobs.request_retraining(project) == [job]
    lease = timezone.now() + timedelta(hours=1)
    Job.objects.filter(pk=job.pk).update(state="running", worker="far:1", lease_expires_at=lease)

    assert retraining_jobs.request_retraining(project) == [job]
    assert "already running" in command("retrain")
    assert in_use(project) == 0


def waiting_runs():
    retraining_jobs.retrain_those_due()
    return Job.objects.filter(kind="retrain", state="queued").count()


def test_it_runs_after_a_set_number_of_new_final_labels():
    project = trained_project()
    plans.schedule(project, "concept", after_labels=2)
    ana = make_member(project)
    label_next(ana, concept=concept(project, "Dignidad"))
    assert waiting_runs() == 0
    label_next(ana, concept=concept(project, "Justicia"))
    assert waiting_runs() == 1
    run_jobs()
    assert version(project, 2).labels == 44
    assert waiting_runs() == 0


def test_a_new_project_retrains_as_labels_grow_and_a_failed_run_waits_for_more():
    project = make_project()
    plans.choose_recipe(project, "concept", "fasttext", {"vectors": "missing.vec"})

    def runs_after(count):
        add(project, arguments(10, "train")[:count])
        assert waiting_runs() == 0  # More files may follow.
        project.imports.update(published_at=timezone.now() - timedelta(minutes=2))
        started = waiting_runs()
        run_jobs()
        assert waiting_runs() == 0
        return started

    assert [runs_after(count) for count in (19, 1, 70, 29, 1)] == [0, 1, 1, 0, 1]
    assert {job.state for job in Job.objects.filter(kind="retrain")} == {"failed"}
    plans.schedule(project, "concept", as_labels_grow=False)
    assert runs_after(70) == 0


def test_it_runs_on_a_schedule_and_a_cancelled_run_is_not_repeated_at_once():
    project = trained_project()
    plans.schedule(project, "concept", every_hours=6)
    assert waiting_runs() == 0
    plans.schedule(project, "concept", last_run_at=timezone.now() - timedelta(hours=6))
    assert waiting_runs() == 1
    cancel(Job.objects.get(kind="retrain", state="queued"))
    assert waiting_runs() == 0


def test_pruning_removes_weights_and_keeps_the_record(django_capture_on_commit_callbacks):
    project = trained_project()
    first = version(project, 1)
    with django_capture_on_commit_callbacks(execute=True):
        for number in range(2, 8):
            command("retrain", "--recipe", "majority", "--force")
            if number <= 5:
                command("use_model", project.slug, number)

    with_weights = project.model_versions.filter(task="concept", number__gt=0).exclude(file="")
    assert sorted(with_weights.values_list("number", flat=True)) == [2, 3, 4, 5, 7]
    assert version(project, 1).scores == first.scores
    assert not default_storage.exists(first.file)
    for words in ("use_model", project.slug, 1), ("evaluate", project.slug, "--number", 1):
        with pytest.raises(Refusal, match="pruned"):
            command(*words)


def test_a_damaged_model_is_named_and_retraining_replaces_it(tmp_path):
    project = trained_project()
    corrupt(version(project, 1))
    path = write(tmp_path / "new.jsonl", [{"text": CUES["Justicia"]}])
    with pytest.raises(Refusal, match=r"Version 1 of the concept model is damaged: .* checksum"):
        predictions(project, path)
    assert suggested_by(project) == [1] * 7

    assert "Promoted version 2" in command("retrain")
    assert predictions(project, path)[0]["concept"] == "Justicia"


def test_a_damaged_model_gives_way_to_version_0_when_the_new_one_is_no_better():
    project = trained_project()
    corrupt(version(project, 1))
    add(project, [{**row, "text": row["concept"]} for row in arguments(5, "dev")])
    assert "Went back to the untrained suggestions" in command("retrain", "--recipe", "majority")
    assert in_use(project) == 0


def test_a_damaged_version_can_be_rolled_back_to_only_once_its_file_is_restored():
    project = trained_project()
    command("use_model", project.slug, 0, "--task", "concept")
    corrupt(version(project, 1))
    with pytest.raises(Refusal, match="damaged"):
        command("use_model", project.slug, 1)
    assert suggested_by(project) == [0] * 7

    corrupt(version(project, 1))
    command("use_model", project.slug, 1)
    assert suggested_by(project) == [1] * 7
    assert not version(project, 1).is_damaged
