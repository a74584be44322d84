from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("effects", "0002_causes"),
    ]

    operations = [
        migrations.AlterField(
            model_name="effect",
            name="purpose",
            field=models.CharField(
                choices=[
                    ("acknowledgement", "Acknowledgement"),
                    ("answer", "Answer"),
                    ("result", "Result"),
                    ("caveat", "Caveat"),
                    ("question", "Question"),
                    ("closing", "Closing"),
                    ("publication", "Publication"),
                    ("resolution", "Resolution"),
                    ("reaction", "Reaction"),
                    ("notice", "Notice"),
                    ("review_request", "Review Request"),
                    ("merge", "Merge"),
                    ("rerun", "Rerun"),
                ],
                max_length=20,
            ),
        ),
    ]
