from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="AuditEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField(auto_now_add=True)),
                ("actor", models.TextField(db_index=True)),
                ("action", models.CharField(max_length=100)),
                ("subject", models.TextField(blank=True)),
                (
                    "outcome",
                    models.CharField(
                        choices=[("done", "Done"), ("declined", "Declined"), ("forbidden", "Forbidden")],
                        default="done",
                        max_length=10,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Sighting",
            fields=[
                ("key", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("first_at", models.DateTimeField()),
                ("last_at", models.DateTimeField()),
                ("told", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="ProbeResult",
            fields=[
                ("name", models.CharField(max_length=30, primary_key=True, serialize=False)),
                ("basis", models.TextField(help_text="The fingerprint of the settings that were tried.")),
                ("passed", models.BooleanField()),
                ("detail", models.TextField()),
                ("at", models.DateTimeField(auto_now=True)),
            ],
        ),
        migrations.CreateModel(
            name="FirstRunEnd",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
            ],
            options={
                "constraints": [models.CheckConstraint(condition=models.Q(("id", 1)), name="one_first_run_end")],
            },
        ),
    ]
