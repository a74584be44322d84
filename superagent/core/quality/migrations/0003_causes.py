from django.db import migrations

from superagent.config.migrations._text_to_causes import text_to_causes

NOTES = {
    "Another took its place.": {"code": "trial_replaced"},
    "It was interrupted.": {"code": "trial_interrupted"},
    "{by} stopped it.": {"code": "trial_stopped_by"},
    "The next model call could pass the limit of ${usd}.": {"code": "budget_usd"},
    "The next model call could pass the limit of {tokens} tokens.": {"code": "budget_tokens"},
}
EXPLANATIONS = {
    "Its review was taken back.": {"code": "review_taken_back"},
    "The model's answer was refused: {why}": {"code": "answer_refused"},
}


class Migration(migrations.Migration):
    dependencies = [("quality", "0002_review_history")]
    operations = [
        *text_to_causes("quality.Trial", "note", NOTES, help_text="Why it ended early."),
        *text_to_causes("quality.Finding", "explanation", EXPLANATIONS),
    ]
