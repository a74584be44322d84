"""These workers run commands in a real turn. They answer through files, so no tool's wording matters."""

import shlex
import uuid

from django.conf import settings

from tests.support.executor.agents import DSH, in_dsh_words, scripted_agent
from tests.support.model_scripts import ASK, PUBLISH, shell
from tests.support.waiting import until
from tests.support.world import configure


class BuiltinWorker:
    """For another Executor, derive a class that configures it, and add that to `WORKERS`."""

    def __init__(self, world):
        self.world = world

    def play(self, command, is_done, *, publish):
        """Make the next turn run the command, wait for its end, publish if asked to, and ask a question."""
        steps = iter([shell(command), *([PUBLISH] if publish else []), ASK])

        def step(call):
            reply = next(steps)
            if reply in (PUBLISH, ASK):
                until(is_done)
            return reply

        self.world.play(*[step] * 50)  # however long the history is by now

    def run(self, *, resume=False, publish=False, **commands):
        """Each command's output, by its name. They run in a new Ticket's first turn, or else in the latest's next."""
        folder = uuid.uuid4().hex
        lines = [f"bash -c {shlex.quote(each)} > ~/{folder}/{name} 2>&1" for name, each in commands.items()]

        def finished():
            return list(settings.WORK_DIRECTORY.glob(f"tickets/*/home/{folder}/finished"))

        self.play("\n".join([f"mkdir ~/{folder}", *lines, f"touch ~/{folder}/finished"]), finished, publish=publish)
        if resume:
            self.world.issue.comment(self.world.alice, "Go on.")
        else:
            self.world.request()
        self.world.work()
        [mark] = finished()
        return {name: mark.with_name(name).read_text(errors="replace").strip() for name in commands}


class AgentWorker(BuiltinWorker):
    """The scripted ACP agent, whose tools have the built-in worker's names."""

    def __init__(self, world):
        super().__init__(world)
        configure(scripted_agent())


class DshWorker(BuiltinWorker):
    def __init__(self, world):
        super().__init__(world)
        configure(DSH)
        play = world.play

        def play_translated(*steps, **routing):
            play(*steps, **routing)
            world.model.script = in_dsh_words(world.model.script)

        world.play = play_translated


WORKERS = {"builtin": BuiltinWorker, "acp": AgentWorker, "dsh": DshWorker}
