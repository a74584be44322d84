from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("threads", "0002_causes"),
    ]

    operations = [
        migrations.AddField(
            model_name="trigger",
            name="actor_is_operator",
            field=models.BooleanField(default=False, help_text="It was made in the panel, and never posted."),
        ),
    ]
