from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("config", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="configuration",
            name="key_fingerprint",
            field=models.TextField(blank=True, help_text="Of the secret key, once that has been replaced."),
        ),
        migrations.AddField(
            model_name="configuration",
            name="next_key",
            field=models.TextField(
                blank=True, help_text="A new secret key until its first use, sealed under the old one."
            ),
        ),
    ]
