import django.db.models.functions.datetime
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("work", "0003_unasked_priority"),
    ]

    operations = [
        migrations.AddField(
            model_name="work",
            name="scheduled_at",
            field=models.DateTimeField(
                db_default=django.db.models.functions.datetime.Now(), help_text="From when `due_at` was counted."
            ),
        ),
    ]
