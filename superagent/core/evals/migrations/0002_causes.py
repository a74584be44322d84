from django.db import migrations

from superagent.config.migrations._text_to_causes import text_to_causes

TOKENS = {"setting": "daily_tokens"}
EXPLANATIONS = {
    "The next model call could pass execution.daily_tokens ({cap}).": {"code": "daily_cap", **TOKENS},
    "The next model call could pass inferred work's half of execution.daily_tokens ({cap}).": {
        "code": "inferred_cap",
        **TOKENS,
    },
}
HELP = "The model's reason, or why there is none."


class Migration(migrations.Migration):
    dependencies = [("evals", "0001_initial")]
    operations = text_to_causes("evals.Decision", "explanation", EXPLANATIONS, help_text=HELP)
