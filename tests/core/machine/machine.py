"""The state machine: one move a step, and every invariant after each."""

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from superagent.core.declined import Declined
from tests.core.machine import allowances, authority, background, debts, operators, people, workers
from tests.core.machine.dice import Dice
from tests.core.machine.scene import Scene
from tests.core.machine.team import Team

INVARIANTS = (
    authority.no_inferred_ticket_outside_auto,
    authority.at_most_one_ticket_per_trigger,
    authority.one_owner_for_each_message,
    authority.no_ticket_without_an_admitted_trigger,
    authority.no_mandate_changes,
    authority.only_host_notices_after_a_stop,
    allowances.no_allowance_exceeded,
    debts.every_owed_request_is_in_hand,
)
MOST_STEPS_TO_REST = 200


class Machine(RuleBasedStateMachine):
    """It has one rule, as Hypothesis weighs rules alike and switches some off, and few runs would get past an Eval."""

    def __init__(self, installation, model, moves, reached):
        super().__init__()
        self._installation, self._model, self._moves, self._reached = installation, model, moves, reached
        self.scene = None

    @initialize(data=st.data())
    def set_up(self, data):
        dice = Dice(data)
        self.scene = Scene(self._installation, self._model, dice, Team.any(dice), self._reached)
        self.scene.note(f"the Policy is {self.scene.history.team}")

    @rule()
    def move(self):
        scene = self.scene
        weights = people.moves(scene) | background.moves(scene) | workers.moves(scene) | operators.moves(scene)
        self._play(scene.dice.weighted(weights))
        if scene.history.step == self._moves:
            self._come_to_rest()

    @invariant()
    def promises_hold(self):
        for check in INVARIANTS:
            check(self.scene.history)

    def teardown(self):
        if self.scene:
            self.scene.holders.close()
        self._installation.github.stop()
        assert not self._installation.github.crashes

    def _play(self, move, **options):
        scene, history = self.scene, self.scene.history
        history.step += 1
        self._reached["step"] += 1
        unsent = scene.unsent
        try:
            move(scene, **options)
        except Declined as refusal:
            scene.note(f"    declined: {refusal}")
        scene.look()
        if any(job.hushed_at == history.step and job.id in unsent for job in history.jobs.values()):
            scene.reach("stop with unsent Effects")

    def _come_to_rest(self):
        """Nothing more is written and nothing fails, so all work must end, and leave nothing merely under way."""
        for _ in range(MOST_STEPS_TO_REST):
            self.promises_hold()
            if not (chore := self._next_chore()):
                self._reached["example"] += 1
                return
            self._play(chore[0], **chore[1])
        raise AssertionError("the work never comes to rest")

    def _next_chore(self):
        scene, holders = self.scene, self.scene.holders
        chores = [
            (scene.paused, operators.pause_or_resume, {}),
            (holders.of("eval"), background.answer_eval, {"obligingly": True}),
            (holders.of("turn"), workers.take_step, {"action": workers.report_ready}),
            (holders.of("send"), background.finish_stalled_send, {}),
            (scene.due_of("eval"), background.start_eval, {}),
            (scene.due_of("turn"), workers.start_turn, {}),
            (scene.due_of(*background.SHORT), background.do_short_work, {"smoothly": True}),
            (scene.is_delayed, background.let_time_pass, {}),
        ]
        return next(((move, options) for is_due, move, options in chores if is_due), None)
