from typing import Any

from django.db import migrations, models

PRESET_TASKS = {"essays": ["structure"], "arguments": ["concept", "open_concept", "mode"]}


def keep_schedules(apps: Any, schema_editor: Any) -> None:
    """A task with no plan now retrains by itself, so those that were there get one that doesn't."""
    plans = apps.get_model("learning", "TrainingPlan").objects
    for project in apps.get_model("corpus", "Project").objects.all():
        own = [question["name"] for question in project.own_questions]
        for task in (*PRESET_TASKS[project.kind], *own):
            plans.get_or_create(project=project, task=task)
    plans.update(as_labels_grow=False)


def back_by_recorded_scores(apps: Any, schema_editor: Any) -> None:
    """Only a version whose error was measured on enough labels, and was small, keeps percentages."""
    versions = apps.get_model("learning", "ModelVersion").objects
    for version in versions.exclude(origin="no_labels"):
        enough = 20 if version.task == "structure" else 200
        groups = (version.scores.get(name) or {} for name in ("unaided", "dev"))
        scores = next((each for each in groups if each.get("items", 0) >= enough), {})
        error = scores.get("calibration_error")
        if error is not None and error <= 0.07:
            versions.filter(pk=version.pk).update(is_calibrated=True)


class Migration(migrations.Migration):
    dependencies = [("learning", "0005_codebook"), ("corpus", "0005_own_scheme_and_questions")]

    operations = [
        migrations.AddField("modelversion", "is_calibrated", models.BooleanField(default=False)),
        migrations.AddField(
            "modelversion", "links_are_calibrated", models.BooleanField(default=False)
        ),
        migrations.AddField("modelversion", "hit_rates", models.JSONField(default=dict)),
        migrations.AddField(
            "trainingplan",
            "as_labels_grow",
            models.BooleanField(default=True, verbose_name="retrain by itself as labels grow"),
        ),
        migrations.RunPython(keep_schedules, migrations.RunPython.noop),
        migrations.RunPython(back_by_recorded_scores, migrations.RunPython.noop),
    ]
