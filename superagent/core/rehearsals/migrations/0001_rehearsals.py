import django.db.models.deletion
from django.db import migrations, models

import superagent.config.causes


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("quality", "0005_rehearsals"),
    ]

    operations = [
        migrations.CreateModel(
            name="Rehearsal",
            fields=[
                (
                    "trial",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="quality.trial",
                    ),
                ),
                (
                    "path",
                    models.TextField(
                        blank=True, help_text="Of a local repository. Otherwise the Trial names a Source."
                    ),
                ),
                ("repository", models.TextField()),
                (
                    "settings",
                    models.JSONField(default=dict, help_text="For a local repository, in place of a Source's."),
                ),
                ("last", models.PositiveIntegerField(help_text="How many cases it looks for.")),
                ("head", models.CharField(blank=True, help_text="From which it reads the history.", max_length=64)),
                ("model", models.TextField()),
                ("executor", models.TextField(help_text="builtin, or the outside agent's preset or program.")),
                ("prompt_version", models.PositiveIntegerField(help_text="0 if the team has never changed a prompt.")),
                (
                    "worker_digest",
                    models.CharField(help_text="Of the model's settings, the Executor and the prompts.", max_length=64),
                ),
                (
                    "activity",
                    superagent.config.causes.CauseField(
                        blank=True, default=superagent.config.causes.Cause, help_text="What it is doing, while it runs."
                    ),
                ),
                (
                    "passed_over",
                    superagent.config.causes.CauseField(
                        blank=True,
                        default=superagent.config.causes.Cause,
                        help_text="How many commits became no case, for each reason.",
                    ),
                ),
                ("changed_at", models.DateTimeField(auto_now=True)),
            ],
        ),
        migrations.CreateModel(
            name="Case",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("commit", models.CharField(help_text="The real fix.", max_length=64)),
                ("base", models.CharField(help_text="Its first parent, from which the worker starts.", max_length=64)),
                (
                    "position",
                    models.PositiveIntegerField(
                        help_text="How many commits lie between the fix and the rehearsal's head."
                    ),
                ),
                ("title", models.TextField()),
                ("committed_at", models.DateTimeField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("unproven", "Not provable"),
                            ("working", "Unfinished"),
                            ("resolved", "Resolved"),
                            ("unresolved", "Not resolved"),
                            ("unjudged", "Could not be judged"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "verdict",
                    superagent.config.causes.CauseField(
                        blank=True,
                        default=superagent.config.causes.Cause,
                        help_text="Why it is in that state, unless it is resolved.",
                    ),
                ),
                ("output", models.TextField(blank=True, help_text="The end of the run that decided, redacted.")),
                (
                    "request",
                    models.JSONField(default=list, help_text="The messages that the worker gets, the request first."),
                ),
                (
                    "issue",
                    models.TextField(
                        blank=True, help_text="The name of the request's Thread. Empty for a commit's message."
                    ),
                ),
                ("issue_url", models.TextField(blank=True)),
                ("command", models.TextField(blank=True, help_text="Runs the fix's tests.")),
                (
                    "must_pass",
                    models.PositiveIntegerField(default=0, help_text="How many tests, if the runner counts them."),
                ),
                (
                    "needs_new_names",
                    models.BooleanField(default=False, help_text="Its tests do not even load without the fix."),
                ),
                ("real_patch", models.TextField(blank=True)),
                ("is_real_patch_cut", models.BooleanField(default=False)),
                ("has_ended", models.BooleanField(default=False, help_text="The worker's run has.")),
                (
                    "ending",
                    superagent.config.causes.CauseField(
                        blank=True,
                        default=superagent.config.causes.Cause,
                        help_text="Why the run ended, unless by a Report without a question.",
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("progress", "Progress"),
                            ("waiting", "Waiting"),
                            ("ready", "Ready"),
                            ("blocked", "Blocked"),
                            ("failed", "Failed"),
                            ("dropped", "Dropped"),
                        ],
                        help_text="Of the worker's last Report.",
                        max_length=10,
                    ),
                ),
                ("summary", models.TextField(blank=True, help_text="Of the same.")),
                (
                    "published",
                    models.CharField(blank=True, help_text="The commit that `publish` last accepted.", max_length=64),
                ),
                (
                    "judged",
                    models.CharField(
                        blank=True, help_text="That commit, or else the clone's last HEAD.", max_length=64
                    ),
                ),
                ("patch", models.TextField(blank=True)),
                ("is_patch_cut", models.BooleanField(default=False)),
                ("micro_usd", models.BigIntegerField(default=0)),
                ("tokens", models.BigIntegerField(default=0)),
                ("steps", models.IntegerField(default=0)),
                ("seconds", models.FloatField(default=0, help_text="That the worker ran, without set-up and judging.")),
                (
                    "rehearsal",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="cases",
                        to="rehearsals.rehearsal",
                    ),
                ),
            ],
            options={
                "ordering": ["position"],
                "constraints": [models.UniqueConstraint(fields=("rehearsal", "commit"), name="one_case_per_commit")],
            },
        ),
    ]
