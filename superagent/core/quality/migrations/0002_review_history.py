import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("evals", "0003_one_count_per_message"),
        ("quality", "0001_initial"),
        ("threads", "0003_operators_starts"),
    ]

    operations = [
        migrations.CreateModel(
            name="Reservation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("by", models.TextField(unique=True)),
                ("message", models.TextField(unique=True)),
                ("at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="ThreadState",
            fields=[
                (
                    "thread",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="threads.thread",
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("closed", "Closed"),
                            ("gone", "Gone"),
                            ("unreadable", "Unreadable"),
                        ],
                        max_length=10,
                    ),
                ),
                ("read_at", models.DateTimeField(auto_now=True)),
            ],
        ),
        migrations.AddField(
            model_name="finding",
            name="accepts",
            field=models.BooleanField(help_text="Of a rerun: whether today's answer would take the work.", null=True),
        ),
        migrations.AddField(
            model_name="finding",
            name="digest",
            field=models.CharField(blank=True, help_text="Of all that a rerun's answer depends on.", max_length=64),
        ),
        migrations.AddField(
            model_name="trial",
            name="assumed",
            field=models.JSONField(default=list, help_text="The keys of the settings that a backtest does without."),
        ),
        migrations.AlterField(
            model_name="review",
            name="at",
            field=models.DateTimeField(),
        ),
        migrations.CreateModel(
            name="ReviewEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("verdict", models.CharField(choices=[("right", "Right"), ("wrong", "Wrong")], max_length=5)),
                ("rule", models.CharField(blank=True, max_length=50)),
                ("by", models.TextField()),
                ("at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("is_start", models.BooleanField(default=False, help_text="It was given by starting the work.")),
                ("taken_back_at", models.DateTimeField(null=True)),
                (
                    "decision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="review_history", to="evals.decision"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
    ]
