import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import superagent.config.causes


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("threads", "0003_operators_starts"),
        ("tickets", "0005_evidence"),
    ]

    operations = [
        migrations.CreateModel(
            name="Insertion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("after", models.CharField(help_text="Names the agent's message that they follow.", max_length=80)),
                ("text", models.TextField()),
                (
                    "ticket",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tickets.ticket",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("ticket", "after"), name="one_insertion_per_place")],
            },
        ),
        migrations.CreateModel(
            name="Lesson",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("repository", models.TextField()),
                ("text", models.TextField(help_text="The quotation, as its author spelled it.")),
                (
                    "sentence",
                    models.TextField(help_text="The whole sentences around it, which is what a worker is given."),
                ),
                (
                    "paths",
                    models.JSONField(default=list, help_text="The files, directories and globs that it is limited to."),
                ),
                (
                    "shown_paths",
                    models.JSONField(default=list, help_text="Those that the repository had. A worker sees no other."),
                ),
                (
                    "fingerprint",
                    models.CharField(help_text="Of its author, its sentence and a private Thread.", max_length=64),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[("active", "Active"), ("retired", "Retired")], default="active", max_length=10
                    ),
                ),
                (
                    "reason",
                    superagent.config.causes.CauseField(
                        blank=True, default=superagent.config.causes.Cause, help_text="Why it was retired."
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "said_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="When it was last kept from a new message."
                    ),
                ),
                ("retired_at", models.DateTimeField(null=True)),
                (
                    "reread_at",
                    models.DateTimeField(help_text="When its message was last read. Null if that is due.", null=True),
                ),
                (
                    "ticket",
                    models.ForeignKey(
                        help_text="Whose worker kept it.",
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="lessons",
                        to="tickets.ticket",
                    ),
                ),
                (
                    "trigger",
                    models.ForeignKey(
                        help_text="Has the author and link.",
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="lessons",
                        to="threads.trigger",
                    ),
                ),
                (
                    "workplace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="threads.source"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("state", "active")),
                        fields=("workplace", "repository", "fingerprint"),
                        name="one_active_lesson_per_wording",
                    )
                ],
            },
        ),
    ]
