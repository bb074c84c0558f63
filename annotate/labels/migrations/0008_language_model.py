from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("labels", "0007_machine_labels"),
    ]

    operations = [
        migrations.AlterField(
            model_name="suggestion",
            name="kind",
            field=models.CharField(
                choices=[
                    ("rules", "Suggested by rules, with no labels"),
                    ("names", "Suggested by likeness to the concepts' names"),
                    ("learned", "Suggested by a model trained on final labels"),
                    ("prompted", "Suggested by a language model"),
                ],
                max_length=10,
            ),
        ),
    ]
