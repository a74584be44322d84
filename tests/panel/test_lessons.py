"""Lessons on their Source's page and in the API."""

import gzip
import io

from django.contrib.auth.models import User

from panel import accounts
from superagent.ops.backups import saving
from superagent.ops.models import AuditEntry
from tests.support.lessons import RULE, ending_of
from tests.support.panel import factories as make


def test_api_lists_filters_and_retires(db, client):
    make.install()
    headers = {"Authorization": f"Bearer {accounts.create_token('ci')}"}
    older, lesson = make.LessonFactory(), make.LessonFactory(text=RULE, paths=["src/"])

    def listed(query=""):
        return client.get(f"/api/v1/lessons/{query}", headers=headers)

    row = listed().json()["results"][0]
    expected = {"source": "widgets", "text": RULE, "paths": ["src/"], "author": "alice", "url": lesson.trigger.url}
    assert row.items() >= (expected | {"id": lesson.id, "state": "active"}).items()
    answers = [client.post(f"/api/v1/lessons/{lesson.id}/retire/", headers=headers).json() for _ in range(2)]
    assert (answers[0], answers[0]["reason"]) == (answers[1], "token:ci retired it.")
    assert AuditEntry.objects.latest("id").action == "lesson-retire"
    queries = ["?state=active", "?state=retired&source=widgets", "?source=operator"]
    assert [[each["id"] for each in listed(each).json()["results"]] for each in queries] == [
        [older.id],
        [lesson.id],
        [],
    ]
    assert {listed(each).status_code for each in ("?state=gone", "?source=nowhere", "?author=alice")} == {400}


def test_page_links_each_lesson_says_which_has_no_room_and_lets_only_an_operator_retire(client, admin_client):
    make.install()
    lesson = make.LessonFactory(text=f"<b>{RULE}</b>")
    make.LessonFactory(text="a" * 5930)
    client.force_login(User.objects.create(username="viewer"))
    retire, page = f"/lessons/{lesson.id}/retire/", client.get("/sources/widgets/").content.decode()
    assert (f"&lt;b&gt;{RULE}" in page, lesson.trigger.url in page, page.count("No room")) == (True, True, 1)
    assert (retire in page, client.post(retire).status_code, ending_of(lesson)) == (False, 403, None)
    assert retire in admin_client.get("/sources/widgets/").content.decode()
    admin_client.post(retire)
    assert "admin retired it." in admin_client.get("/sources/widgets/").content.decode()


def test_backup_carries_lessons(transactional_db):
    make.install()
    make.LessonFactory(text=RULE)
    saving.write(backup := io.BytesIO())
    assert RULE.encode() in gzip.decompress(backup.getvalue())
