from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("evals", "0002_causes"),
    ]

    operations = [
        migrations.AddField(
            model_name="evidence",
            name="counts",
            field=models.CharField(
                choices=[("everywhere", "Everywhere"), ("in_its_version", "In Its Version"), ("nowhere", "Nowhere")],
                default="everywhere",
                max_length=14,
            ),
        ),
        migrations.AddField(
            model_name="evidence",
            name="message",
            field=models.TextField(
                default="", help_text="What it judged. All assessments of one message have the same."
            ),
        ),
        migrations.AddField(
            model_name="evidence",
            name="missed_rule",
            field=models.CharField(blank=True, help_text="The one that should take it.", max_length=50),
        ),
        migrations.AddField(
            model_name="evidence",
            name="worth_taking",
            field=models.BooleanField(help_text="By the latest verdict on any assessment of its message.", null=True),
        ),
        migrations.AddField(
            model_name="evidence",
            name="stratum",
            field=models.CharField(
                choices=[("first", "First"), ("same", "Same"), ("changed", "Changed")], default="first", max_length=7
            ),
        ),
        migrations.AddIndex(
            model_name="evidence",
            index=models.Index(fields=["message"], name="assessments_of_message"),
        ),
    ]
