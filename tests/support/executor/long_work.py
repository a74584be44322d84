"""These script a turn whose history grows long enough to be summarised."""

from superagent.demo.standins.model import say
from tests.support.model_scripts import shell


def play_long_work(world, *steps):
    """These steps one after another, however long the history looks. A call without tools asks for a summary."""
    remaining = iter(steps)
    world.play()
    others = world.model.script

    def script(call):
        if "route" in call.tools:
            return others(call)
        return next(remaining) if call.tools else say("I have counted a lot.")

    world.model.script = script


def count(number):
    return shell(f"seq {number}000 {number}999")
