import pytest

from prompts import assembly, builtin, upgrades, versions
from superagent.ops.models import AuditEntry
from tests.support.panel.forms import Form, save
from tests.support.world import configure

PAGE = "/admin/prompts/"


@pytest.fixture
def upgraded(db, monkeypatch):
    configure('prompts.overrides.routing = "My own routing."')
    parts = {**builtin.parts(), "routing": builtin.parts()["routing"] + "\nA new sentence."}
    monkeypatch.setattr(builtin, "parts", lambda: parts)


def test_section_skill_and_override_are_saved_and_untouched_parts_follow_upgrades(admin):
    skill = {"prompts.skills[0]:name": "release", "prompts.skills[0].description": "Releasing."}
    texts = {"prompts.delivery": "Run make lint.", "prompts.overrides.routing": "Mine.", "prompts.skills[0].text": "Go"}
    save(admin, PAGE, skill | texts)
    assert "Run make lint." in assembly.worker_instructions()
    assert (versions.current().overrides, list(versions.current().skills)) == ({"routing": "Mine."}, ["release"])
    save(admin, PAGE, {"prompts.overrides.routing": "", "prompts.skills[0]:drop": "on"})
    assert (versions.current().overrides, versions.current().skills) == ({}, {})
    save(admin, f"{PAGE}history/1/")
    assert (versions.latest().number, versions.current().overrides) == (3, {"routing": "Mine."})


def test_preview_assembles_the_draft_and_stores_nothing(admin):
    entries = AuditEntry.objects.count()
    previewed = save(admin, PAGE, {"prompts.delivery": "Run make lint.", "preview": ""})
    assert "<ins>Run make lint.</ins>" in previewed.text
    assert (versions.latest(), AuditEntry.objects.count()) == (None, entries)
    Form(previewed).send()
    assert versions.current().delivery == "Run make lint."


def test_preview_does_not_make_a_stale_draft_fresh(admin):
    form = Form(admin.get(PAGE))
    configure('prompts.communication = "Be brief."')
    refused = Form(form.send({"prompts.delivery": "Run make lint.", "preview": ""})).send()
    assert (refused.status_code, Form(refused).values["prompts.delivery"]) == (409, "Run make lint.")
    assert "<del>Be brief.</del>" in refused.text


def test_too_much_text_names_the_limit_and_is_kept(admin):
    refused = save(admin, PAGE, {"prompts.delivery": "x" * 205_000})
    assert ("limit of 200 KB" in refused.text, len(Form(refused).values["prompts.delivery"])) == (True, 205_000)


@pytest.mark.parametrize(("choice", "overrides"), [("mine", {"routing": "My own routing."}), ("new", {})])
def test_updated_default_is_compared_until_someone_chooses(admin, upgraded, choice, overrides):
    save(admin, PAGE, {"prompts.delivery": "Another change."})
    page = admin.get(PAGE)
    assert "<ins>A new sentence.</ins>" in page.text
    assert "Default updated" not in Form(page, "choice").send({"choice": choice}, follow=True).text
    assert (versions.current().overrides, upgrades.changed_defaults()) == (overrides, [])


def test_choice_about_an_override_that_has_changed_since_is_refused(admin, upgraded):
    form = Form(admin.get(PAGE), "choice")
    configure('prompts.overrides.routing = "A colleague\'s."')
    assert "Compare them again" in form.send({"choice": "new"}, follow=True).text
    assert versions.current().overrides == {"routing": "A colleague's."}
