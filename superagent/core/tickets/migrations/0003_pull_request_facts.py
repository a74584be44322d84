from typing import Any

from django.db import migrations, models

KEPT_DRAFT = "A person made it a draft, and the agent left it so."
CONFLICTED_HEAD = "The latest head seen to conflict."
RED_CHECKS = "The names of the checks that fail on its head."
TOLD_CHECKS = "The failures on its head that the worker has a note of."
TROUBLE_TOLD = "The red checks and conflict that the agent last named."
CAVEAT = "What the reviewer is told even if no request awaits a result."
WRITTEN_TITLE = "The title that the agent last gave it."
WRITTEN_BODY = "The agent's part of its body. The rest is people's."


def note_what_the_agent_wrote(apps: Any, _editor: Any) -> None:
    """Each publication wrote the whole title and body, so the latest one is the agent's part."""
    sent = apps.get_model("effects.Effect").objects.filter(purpose="publication", state="sent").order_by("-id")
    for pull in apps.get_model("tickets.PullRequest").objects.filter(opened_by_agent=True).exclude(state="merged"):
        payloads = sent.filter(ticket_id=pull.ticket_id, url=pull.url).values_list("payload", flat=True)
        if proposal := payloads.first():
            pull.written_title = proposal["title"].strip()
            pull.written_body = "\n".join(line.rstrip() for line in proposal["body"].split("\n")).strip()
            pull.save(update_fields=["written_title", "written_body"])


class Migration(migrations.Migration):
    dependencies = [("tickets", "0002_causes"), ("effects", "0002_causes")]
    operations = [
        migrations.AddField("pullrequest", "kept_draft", models.BooleanField(default=False, help_text=KEPT_DRAFT)),
        migrations.AddField("pullrequest", "written_title", models.TextField(blank=True, help_text=WRITTEN_TITLE)),
        migrations.AddField("pullrequest", "written_body", models.TextField(blank=True, help_text=WRITTEN_BODY)),
        migrations.AddField(
            "pullrequest", "conflicted_head", models.CharField(blank=True, help_text=CONFLICTED_HEAD, max_length=64)
        ),
        migrations.AddField("pullrequest", "red_checks", models.JSONField(default=list, help_text=RED_CHECKS)),
        migrations.AddField("pullrequest", "told_checks", models.JSONField(default=list, help_text=TOLD_CHECKS)),
        migrations.AddField("pullrequest", "trouble_told", models.JSONField(default=list, help_text=TROUBLE_TOLD)),
        migrations.AddField("report", "caveat", models.TextField(blank=True, help_text=CAVEAT)),
        migrations.RunPython(note_what_the_agent_wrote, migrations.RunPython.noop),
    ]
