"""These script a worker that delegates a task, and the model that takes the task on."""

from superagent.demo.standins.model import tool

DELEGATE = tool("delegate", task="Find the typo.")


def play_with_helper(world, *steps, helper):
    world.play(*steps)
    others = world.model.script
    world.model.script = lambda call: (helper if is_helpers(call) else others)(call)


def is_helpers(call):
    return "shell" in call.tools and "report" not in call.tools
