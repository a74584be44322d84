from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("quality", "0004_stored_verdicts"),
    ]

    operations = [
        migrations.AlterField(
            model_name="trial",
            name="kind",
            field=models.CharField(
                choices=[("backtest", "Backtest"), ("rerun", "Rerun"), ("rehearsal", "Rehearsal")], max_length=10
            ),
        ),
    ]
