from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("work", "0002_causes"),
    ]

    operations = [
        migrations.AlterField(
            model_name="work",
            name="priority",
            field=models.PositiveSmallIntegerField(
                choices=[(0, "Person"), (1, "Wake"), (2, "Launch"), (3, "Unasked")], default=1
            ),
        ),
    ]
