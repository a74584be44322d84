import pytest

from policy import versions
from policy.schema import DEFAULT_RULES
from superagent.core.policy_changes import adopt
from superagent.core.threads import aliases
from superagent.ops.models import AuditEntry
from tests.support.panel.forms import Form, save
from tests.support.world import configure

pytestmark = pytest.mark.usefixtures("installed")

PAGE = "/admin/policy/"
ALLOWED = "policy.sources.widgets.allowed"


def in_force():
    return versions.current().policy


def test_mode_rules_and_admission_are_saved_as_one_version(admin):
    saved = save(
        admin,
        PAGE,
        {
            "policy.mode": "auto",
            "policy.rules[0]:drop": "on",
            "policy.rules[1].enabled": None,
            "policy.rules[2].id": "links",
            "policy.rules[2].name": "Broken links",
            "policy.rules[2].instruction": "A link is broken,\nand the right one is given.",
            "policy.sources.widgets.admission.issues.unlisted_addressed": "inferred",
        },
    )
    assert (saved.status_code, versions.current().number, versions.current().author) == (302, 2, "ada")
    assert in_force().mode == "auto"
    assert [(rule.id, rule.enabled) for rule in in_force().rules] == [("visual", False), ("links", True)]
    assert in_force().rules[1].instruction == "A link is broken,\nand the right one is given."
    rows = in_force().of("widgets").row
    assert (rows("issues").unlisted_addressed, rows("pulls").unlisted_addressed) == ("inferred", "ignore")


def test_save_that_changes_nothing_leaves_no_version_and_no_entry(admin):
    entries = AuditEntry.objects.count()
    assert save(admin, PAGE).status_code == 302
    assert (versions.current().number, AuditEntry.objects.count()) == (1, entries)


@pytest.mark.parametrize(
    "pasted", ["alice,bob,carol", "carol bob  alice", "alice\nbob\n\ncarol\n", "@Alice, @BOB;\t@carol，alice, @"]
)
def test_allowed_list_is_the_same_however_it_is_pasted(admin, pasted):
    save(admin, PAGE, {ALLOWED: pasted})
    assert in_force().of("widgets").allowed == ("alice", "bob", "carol")


def test_emptied_list_allows_nobody_and_every_rule_can_go(admin):
    save(admin, PAGE, {ALLOWED: "", "policy.rules[0]:drop": "on", "policy.rules[1]:drop": "on"})
    assert (in_force().of("widgets").allowed, in_force().rules) == ((), ())


def test_mistake_is_shown_at_its_field_and_the_draft_is_kept(admin):
    draft = {ALLOWED: "bob", "policy.rules[0]:drop": "on", "policy.rules[2].id": "no spaces"}
    refused = save(admin, PAGE, draft)
    assert (refused.status_code, versions.current().number) == (400, 1)
    assert 'id="errors:policy.rules[2].id"><li>A name has 1 to 50' in refused.text
    rest = {"policy.rules[2].id": "links", "policy.rules[2].name": "Links", "policy.rules[2].instruction": "Broken."}
    Form(refused).send(rest)
    assert ([rule.id for rule in in_force().rules], in_force().of("widgets").allowed) == (["visual", "links"], ("bob",))


def test_stale_save_is_refused_keeps_the_draft_and_says_what_it_would_undo(admin):
    form = Form(admin.get(PAGE))
    configure('policy.mode = "off"')
    refused = form.send({ALLOWED: "alice bob"})
    assert (refused.status_code, in_force().of("widgets").allowed) == (409, ("alice",))
    assert "<del>off</del><ins>observe</ins>" in refused.text
    Form(refused).send({"policy.mode": "off"})
    assert (in_force().mode, in_force().of("widgets").allowed) == ("off", ("alice", "bob"))


def test_sync_or_a_change_elsewhere_makes_no_draft_stale_and_the_group_stays(admin):
    configure('policy.sources.widgets.sync = "writers"')
    form = Form(admin.get(PAGE))
    adopt(in_force().with_synced("widgets", {"7": "dave"}), author="sync of widgets")
    configure("execution.max_workers = 5")
    assert "dave" in form.send({"policy.mode": "off"}, follow=True).text
    assert (in_force().mode, in_force().of("widgets").synced) == ("off", {"7": "dave"})


def test_history_shows_differences_and_restoring_makes_a_new_version(admin):
    save(admin, PAGE, {ALLOWED: "bob", "policy.rules[0]:drop": "on"})
    history = admin.get(f"{PAGE}history/").text
    assert "<del>alice</del><ins>bob</ins>" in history
    assert ("policy.rules.copy.name" in history, "policy.rules.visual.name" in history) == (True, False)
    save(admin, f"{PAGE}history/1/")
    assert (versions.current().number, in_force().rules, in_force().of("widgets").allowed) == (
        3,
        DEFAULT_RULES,
        ("alice",),
    )


def test_restoring_never_brings_back_who_was_in_a_synced_group(admin):
    configure('policy.sources.widgets.sync = "writers"')
    old = adopt(in_force().with_synced("widgets", {"7": "dave"}), author="sync of widgets")
    adopt(in_force().with_synced("widgets", {"8": "erin"}), author="sync of widgets")
    configure('policy.mode = "off"')
    save(admin, f"{PAGE}history/{old.number}/")
    assert (in_force().mode, in_force().of("widgets").synced) == ("observe", {"8": "erin"})


def test_stale_restore_is_refused(admin):
    configure('policy.mode = "off"')
    form = Form(admin.get(f"{PAGE}history/1/"))
    configure('policy.mode = "auto"')
    assert "nothing was restored" in form.send(follow=True).text
    assert in_force().mode == "auto"


def test_listed_id_is_shown_with_its_name(admin):
    aliases.learn("widgets", {"alice": "Alice Liddell", "mallory": "Mallory Unlisted"})
    text = admin.get(PAGE).text
    assert ("Alice Liddell" in text, "Mallory Unlisted" in text) == (True, False)


def test_markup_stays_text(admin):
    markup = "</textarea><script>alert(1)</script>"
    save(admin, PAGE, {"policy.rules[0].name": markup, "policy.rules[0].instruction": markup, ALLOWED: markup})
    for page in (PAGE, f"{PAGE}history/", f"{PAGE}history/1/"):
        text = admin.get(page).text
        assert ("<script>alert" in text, "&lt;script&gt;alert" in text) == (False, True)


def test_key_leads_to_its_field(admin):
    key = "policy.sources.widgets.admission.issues.unlisted_addressed"
    assert admin.get(f"/admin/setting/{key}/").url == f"{PAGE}#{key}"
    assert f'id="{key}"' in admin.get(PAGE).text
    assert admin.get("/admin/setting/sources.acme/widgets/").url == "/admin/sources/"


@pytest.mark.slow
def test_form_of_a_hundred_sources_can_be_sent(admin):
    table = 'sources.s{0} = {{ kind = "github", account = "main", repository = "acme/r{0}" }}'
    configure("\n".join(map(table.format, range(100))))
    save(admin, PAGE, {"policy.sources.s99.allowed": "bob"})
    assert (in_force().of("s99").allowed, sorted(in_force().sources)) == (("bob",), ["s99", "widgets"])


def test_source_added_while_editing_keeps_its_list_and_admits_no_stranger(admin):
    form = Form(admin.get(PAGE))
    configure("""
        sources.gadgets = { kind = "github", account = "main", repository = "acme/gadgets" }
        policy.sources.gadgets = { allowed = ["bob"], mode = "off" }
    """)
    before = in_force().of("gadgets")
    Form(form.send({ALLOWED: "carol"})).send()
    assert (in_force().of("widgets").allowed, in_force().of("gadgets")) == (("carol",), before)
