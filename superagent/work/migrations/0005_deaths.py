from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("work", "0004_scheduled_at"),
    ]

    operations = [
        migrations.AddField(
            model_name="work",
            name="excused_deaths",
            field=models.PositiveIntegerField(default=0, help_text="Holders in a row that died with their witness."),
        ),
        migrations.AddField(
            model_name="work",
            name="is_suspect",
            field=models.BooleanField(default=False, help_text="It was claimed as its queue's one suspect."),
        ),
        migrations.AddField(
            model_name="work",
            name="lone_deaths",
            field=models.PositiveIntegerField(default=0, help_text="Holders that died alone, since one gave it back."),
        ),
        migrations.AddField(
            model_name="work",
            name="witness",
            field=models.CharField(
                blank=True, help_text="Another role's process, alive at the last claim.", max_length=32
            ),
        ),
        migrations.AddConstraint(
            model_name="work",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_suspect", True)), fields=("queue",), name="one_suspect_per_queue"
            ),
        ),
    ]
