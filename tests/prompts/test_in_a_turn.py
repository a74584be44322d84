"""What the model is really sent."""

from superagent.demo.standins.model import tool
from tests.support.model_scripts import ANSWER
from tests.support.world import configure, in_thread

SKILL = 'prompts.skills.release = { description = "Cutting a release.", text = "Bump the version." }'


def test_save_holds_from_the_next_call_and_a_skill_is_loaded_on_demand(world):
    def save_meanwhile(call):
        in_thread(configure, f'prompts.communication = "Answer in haiku."\n{SKILL}')
        return tool("load_skill", name="deploy")

    configure('prompts.overrides.routing = "Route our way."')
    world.run(save_meanwhile, tool("load_skill", name="release"), ANSWER)
    assert "Route our way." in world.calls("route")[0].text
    before, after, last = (call.body["messages"][0]["content"] for call in world.worker_calls)
    for words in ["Answer in haiku.", "`release`: Cutting a release."]:
        assert (words in before, words in after) == (False, True)
    assert last == after
    assert world.results == ["Error: There is no such skill. The team has: release.", "Bump the version."]
