from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ops", "0004_first_run_of_used_installations"),
    ]

    operations = [
        migrations.CreateModel(
            name="Submission",
            fields=[
                ("fingerprint", models.CharField(max_length=64, primary_key=True, serialize=False)),
                (
                    "led_to",
                    models.TextField(
                        blank=True, help_text="The page that followed. Empty while the form is carried out."
                    ),
                ),
                ("at", models.DateTimeField(auto_now_add=True, db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="UnsentForm",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "browser",
                    models.CharField(
                        help_text="The random value of a cookie, which outlasts the session.", max_length=32
                    ),
                ),
                ("page", models.TextField(help_text="The path of the page that shows it again.")),
                ("action", models.TextField(help_text="The path to which it was sent.")),
                ("sealed", models.TextField(blank=True, help_text="Its fields, encrypted, as some may be secrets.")),
                ("at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
    ]
