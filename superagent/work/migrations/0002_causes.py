from django.db import migrations

from superagent.config.migrations._text_to_causes import text_to_causes


class Migration(migrations.Migration):
    dependencies = [("work", "0001_initial")]
    operations = text_to_causes("work.Work", "error", {})
