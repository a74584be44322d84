import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("executor", "0004_evidence"),
        ("rehearsals", "0001_rehearsals"),
    ]

    operations = [
        migrations.CreateModel(
            name="CaseStep",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("message", models.TextField()),
                (
                    "delegated",
                    models.TextField(
                        blank=True, help_text="For a sub-agent's message, the id of the call that started it."
                    ),
                ),
                (
                    "replaces",
                    models.BigIntegerField(
                        help_text="For a summary, the id of the last Step that it stands for.", null=True
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "case",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="history", to="rehearsals.case"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
    ]
