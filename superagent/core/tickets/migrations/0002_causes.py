from typing import Any

from django.db import migrations, models

from superagent.config.migrations._text_to_causes import text_to_causes

WHY_SEPARATE = {
    "the original is {state}": {"code": "original_ended"},
    "the original comes from a fork, where I cannot push": {"code": "from_a_fork"},
    "I do not push to a shared or protected branch like `{branch}`": {"code": "shared_branch"},
    "nobody asked me to push to the original": {"code": "not_asked_to_push"},
}
SEPARATE = "Why it may not push to the pull request it was asked on."
UNPUBLISHED = "Why its latest commits were kept but are not out."
ASKED_BY_HOST = "Its latest question is the host's, not the worker's."


def mark_the_hosts_questions(apps: Any, _editor: Any) -> None:
    apps.get_model("tickets.Ticket").objects.filter(question="Should I go on all the same?").update(asked_by_host=True)


class Migration(migrations.Migration):
    dependencies = [("tickets", "0001_initial")]
    operations = [
        migrations.RenameField("ticket", "allowances", "cap_multiplier"),
        migrations.RenameField("ticket", "delivery_error", "start_error"),
        migrations.AddField("ticket", "asked_by_host", models.BooleanField(default=False, help_text=ASKED_BY_HOST)),
        *text_to_causes("tickets.Ticket", "start_error", {}, help_text="Why its turn could not start."),
        *text_to_causes("tickets.Ticket", "why_separate", WHY_SEPARATE, help_text=SEPARATE),
        *text_to_causes("tickets.Ticket", "unpublished", {}, help_text=UNPUBLISHED),
        *text_to_causes("tickets.MandateEnd", "reason", {"Stopped by {by}.": {"code": "stopped_by"}}),
        migrations.RunPython(mark_the_hosts_questions, migrations.RunPython.noop),
    ]
