"""The team's texts: what is in force, what makes a version, and what an upgrade does to an override."""

import pytest

from prompts import assembly, builtin, upgrades, versions
from prompts.models import PromptVersion
from superagent.config import store
from superagent.config.immutable import ImmutableError
from superagent.ops.configuration import config_change
from superagent.ops.configuration.config_file import BadConfiguration
from tests.support.world import configure

pytestmark = pytest.mark.django_db

TEAM = """
[prompts]
delivery = "Run `make lint`."
overrides.worker = "You are our engineer."
skills.release = { description = "Cutting a release.", text = "Bump the version." }
skills.env = { description = "Setting up.", text = "Run `make env`." }
"""


@pytest.fixture
def upgrade(monkeypatch):
    def upgrade(**changes):
        shipped = {part: text for part, text in (builtin.parts() | changes).items() if text}
        monkeypatch.setattr(builtin, "parts", lambda: shipped)

    return upgrade


def save(**prompts):
    config_change.apply({"prompts": prompts}, author="alice")


def test_every_built_in_part_can_be_overridden():
    assert {part: assembly.part(part) for part in builtin.parts()} == builtin.parts()
    save(overrides={part: f"Our {part}." for part in builtin.parts()})
    assert [assembly.part(part) for part in builtin.parts()] == [f"Our {part}." for part in builtin.parts()]
    assert assembly.routing_instructions() == "Our routing.\n\nOur material."


@pytest.mark.parametrize("section", ["communication", "ticket_scope", "delivery"])
def test_section_adds_to_its_part_and_an_empty_text_takes_it_away(section):
    plain = assembly.worker_instructions()
    save(**{section: "Be brief."})
    assert assembly.part(section).startswith(builtin.parts()[section])
    assert assembly.part(section).endswith("Be brief.")
    assert assembly.part(section) in assembly.worker_instructions()
    save(**{section: ""})
    assert assembly.worker_instructions() == plain


def test_instructions_list_each_skill_but_hold_none_of_its_text():
    assert assembly.skill_index() == ""
    configure(TEAM)
    assert assembly.skill_index().endswith("- `env`: Setting up.\n- `release`: Cutting a release.")
    assert assembly.worker_instructions().endswith(assembly.skill_index())
    assert "Bump" not in assembly.worker_instructions()


def test_what_a_file_omits_stays_and_an_empty_text_removes():
    configure(TEAM)
    save(overrides={"worker": ""}, skills={"release": {"text": ""}})
    save(skills={"review": {"description": "Reviewing.", "text": "Read it all."}})
    prompts = versions.current()
    assert (prompts.delivery, prompts.overrides, list(prompts.skills)) == ("Run `make lint`.", {}, ["env", "review"])


def test_only_a_change_makes_a_version_and_a_version_never_changes():
    save(overrides={"routing": builtin.parts()["routing"]}, communication=" ")
    assert not PromptVersion.objects.exists()
    save(communication="One.\nTwo.")
    save(communication="One.\r\nTwo.\r\n")
    configure("execution.max_workers = 2")
    save(communication="Three.")
    history = PromptVersion.objects.order_by("number")
    assert [(each.number, each.author, each.prompts.communication) for each in history] == [
        (1, "alice", "One.\nTwo."),
        (2, "alice", "Three."),
    ]
    with pytest.raises(ImmutableError):
        history[0].save()


def test_instructions_cost_one_query_and_are_the_same_until_a_save(django_assert_num_queries):
    configure(TEAM)
    first = assembly.worker_instructions()
    configure("execution.max_workers = 2")
    with django_assert_num_queries(1):
        assert assembly.worker_instructions() == first


@pytest.mark.parametrize(
    ("prompts", "message"),
    [
        ({"overrides": {"wroker": "Hi"}}, "prompts.overrides.wroker: unknown part; there are: assessment, "),
        ({"overrides": {"../schema": ""}}, "prompts.overrides.../schema: unknown part"),
        ({"comunication": "Hi"}, "prompts.comunication: unknown key; did you mean communication?"),
        ({"delivery": 5}, "prompts.delivery: must be text"),
        ({"delivery": "a\0b"}, "prompts.delivery: must not hold a NUL"),
        ({"skills": {"who is who": {"description": "A", "text": "B"}}}, "prompts.skills.who is who: a name has 1 to"),
        ({"skills": {"a": "Text"}}, "prompts.skills.a: must be a table"),
        ({"skills": {"a": {"text": "B"}}}, "prompts.skills.a: needs a description"),
        ({"skills": {"a": {"description": "A"}}}, "prompts.skills.a.text: is required"),
        ({"skills": {"a": {"description": "A" * 201, "text": "B"}}}, "limit of 200 characters"),
        ({"skills": {"a": {"description": "A", "text": "字" * 10_001}}}, "limit of 30 KB"),
    ],
)
def test_bad_table_names_the_key_and_changes_nothing(prompts, message):
    changes = {"prompts": {"ticket_scope": "A good part."} | prompts, "execution": {"max_workers": 1}}
    with pytest.raises(BadConfiguration) as error:
        config_change.apply(changes, author="alice")
    assert message in str(error.value)
    assert (versions.latest(), store.current().execution.max_workers) == (None, 3)


def test_good_prompts_are_not_saved_beside_a_bad_table():
    with pytest.raises(BadConfiguration):
        configure(f"{TEAM}[execution]\nmax_workers = 0")
    assert versions.latest() is None


def test_limit_counts_the_bytes_of_all_texts_with_those_already_stored():
    save(overrides={"worker": "é" * 51_200, "routing": "a" * 102_400})
    with pytest.raises(BadConfiguration, match=r"^prompts: .* 204,801 bytes, more than the limit of 200 KB$"):
        save(delivery="a")
    assert versions.latest().number == 1


def test_override_stays_in_force_when_its_default_changes_until_a_person_chooses(upgrade):
    configure(TEAM)
    old = builtin.parts()["worker"]
    assert upgrades.changed_defaults() == []
    upgrade(worker="A better default.", routing="Never overridden.")
    configure(TEAM + 'communication = "Another change."')
    [changed] = upgrades.changed_defaults()
    assert changed == upgrades.ChangedDefault("worker", "You are our engineer.", old, "A better default.")
    assert (assembly.part("worker"), assembly.part("routing")) == ("You are our engineer.", "Never overridden.")


@pytest.mark.parametrize(
    ("choose", "in_force", "asked_again"),
    [(upgrades.keep_mine, "You are our engineer.", True), (upgrades.use_new_default, "A better default.", False)],
)
def test_choice_makes_one_version_and_holds_until_the_next_upgrade(upgrade, choose, in_force, asked_again):
    configure(TEAM + 'overrides.routing = "Our routing."')
    upgrade(worker="A better default.", routing="Better routing.")
    for _ in range(2):
        choose("worker", author="bob")
    assert (assembly.part("worker"), versions.latest().number, versions.latest().author) == (in_force, 2, "bob")
    assert [each.part for each in upgrades.changed_defaults()] == ["routing"]
    upgrade(worker="The best default.")
    assert ("worker" in [each.part for each in upgrades.changed_defaults()]) == asked_again


def test_edited_override_is_based_on_todays_default(upgrade):
    configure(TEAM)
    upgrade(worker="A better default.")
    save(overrides={"worker": "A better default, our way."})
    assert upgrades.changed_defaults() == []


def test_override_of_a_part_that_an_upgrade_removed_breaks_nothing(upgrade):
    upgrade(retired="A default.")
    save(overrides={"retired": "Ours."})
    upgrade(retired="")
    assert PromptVersion.objects.get().prompts.overrides == {}
