from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tickets", "0003_pull_request_facts"),
    ]

    operations = [
        migrations.AddField(
            model_name="ticket",
            name="advice_characters",
            field=models.PositiveIntegerField(default=0, help_text="From unlisted senders, since the same."),
        ),
        migrations.AddField(
            model_name="ticket",
            name="advice_turns",
            field=models.PositiveSmallIntegerField(default=0, help_text="Since the latest explicit message."),
        ),
        migrations.AddField(
            model_name="ticket",
            name="advised_at",
            field=models.DateTimeField(
                help_text="When its latest turn was queued, if only for their words.", null=True
            ),
        ),
    ]
