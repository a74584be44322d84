import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ops", "0002_causes"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="BoundName",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("authority", models.TextField()),
                ("name", models.TextField()),
                ("subject", models.TextField()),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("authority", "name"), name="one_id_per_name")],
            },
        ),
        migrations.CreateModel(
            name="Identity",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("authority", models.TextField(help_text="The issuer, or the address of the GitHub server.")),
                ("subject", models.TextField(help_text="The provider's stable id.")),
                (
                    "known_as",
                    models.TextField(
                        blank=True, help_text="The login or verified address at the last sign-in. Only shown."
                    ),
                ),
                (
                    "groups",
                    models.JSONField(
                        default=list, help_text="The configured groups that they were in at the last sign-in."
                    ),
                ),
                (
                    "given_role",
                    models.PositiveSmallIntegerField(
                        help_text="By an admin, in place of the configured one.", null=True
                    ),
                ),
                (
                    "account",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="identity",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("authority", "subject"), name="one_account_per_identity")
                ],
            },
        ),
    ]
