import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0013_masked_passages"),
        ("learning", "0006_backing_and_growth"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="draftconcept",
            name="is_model_named",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="modelversion",
            name="is_leading",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="modelversion",
            name="origin",
            field=models.CharField(
                choices=[
                    ("no_labels", "Needs no labels"),
                    ("trained", "Trained here"),
                    ("imported", "Imported"),
                    ("prompted", "Language model"),
                ],
                default="no_labels",
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="LanguageModelDay",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("scope", models.BigIntegerField()),
                ("day", models.DateField()),
                ("requests", models.PositiveIntegerField(default=0)),
                ("tokens", models.BigIntegerField(default=0)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("scope", "day"), name="one_day_spent")
                ],
            },
        ),
        migrations.CreateModel(
            name="LanguageModelUse",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("server", models.CharField(max_length=64)),
                ("purposes", models.JSONField()),
                ("look_ahead", models.PositiveSmallIntegerField()),
                ("daily_requests", models.PositiveIntegerField()),
                ("agreed_at", models.DateTimeField()),
                ("fault", models.CharField(blank=True, max_length=20)),
                ("fault_detail", models.CharField(blank=True, max_length=100)),
                ("fault_at", models.DateTimeField(null=True)),
                ("faults_in_a_row", models.PositiveIntegerField(default=0)),
                ("paused_until", models.DateTimeField(null=True)),
                (
                    "agreed_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="corpus.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LanguageModelReply",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("task", models.CharField(max_length=20)),
                ("setup", models.CharField(max_length=64)),
                ("proposal", models.JSONField(null=True)),
                (
                    "item",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="corpus.item",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("item", "task"), name="one_reply")],
            },
        ),
    ]
