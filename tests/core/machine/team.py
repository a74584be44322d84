"""The test's own account of the Policy and the gate, written from the design. It imports none of the product's."""

from dataclasses import dataclass, replace

OPERATOR = "operator"
BOT = "reviewer[bot]"

CHOICES = {
    "mode": {"auto": 6, "observe": 2.5, "off": 0.5},
    "source_mode": {None: 10, "auto": 1, "observe": 1, "off": 1},
    "allowed": {("alice",): 3, ("alice", "bob"): 3, ("alice", "bob", BOT): 1, ("bob",): 0.7},
    "bots": {(): 2, (BOT,): 5, (BOT, "bob"): 1},
    "rules": {("copy", "visual"): 10, ("visual",): 2, (): 1},
    "listed_unaddressed": {"inferred": 6, "ignore": 1},
    "unlisted_addressed": {"ignore": 2, "inferred": 2, "explicit": 1},
    "unlisted_unaddressed": {"ignore": 1, "inferred": 1},
    "unlisted_followups": {"deliver": 3, "withhold": 1},
}
CELLS = ("listed_unaddressed", "unlisted_addressed", "unlisted_unaddressed")


@dataclass(frozen=True)
class Team:
    """The cells are those of the row for comments. The row for issues keeps its defaults."""

    receive_all: tuple
    mode: str
    source_mode: str | None
    allowed: tuple
    bots: tuple
    rules: tuple
    listed_unaddressed: str
    unlisted_addressed: str
    unlisted_unaddressed: str
    unlisted_followups: str

    @classmethod
    def any(cls, dice):
        receive_all = dice.weighted({("issues", "comments"): 12, ("issues",): 1, (): 1})
        return cls(receive_all, **{name: dice.weighted(weights) for name, weights in CHOICES.items()})

    def changed(self, dice):
        name = dice.weighted(dict.fromkeys(CHOICES, 1) | {"mode": 5, "allowed": 3})
        return replace(self, **{name: dice.weighted(CHOICES[name] | {getattr(self, name): 0.2})})

    @property
    def tables(self):
        rules = [
            {"id": name, "name": name, "instruction": f"A {name} fix.", "enabled": name in self.rules}
            for name in ("copy", "visual")
        ]
        source = {
            "mode": self.source_mode,
            "allowed": list(self.allowed),
            "bots": list(self.bots),
            "unlisted_followups": self.unlisted_followups,
            "admission": {"comments": {cell: getattr(self, cell) for cell in CELLS}},
        }
        return {
            "sources": {"widgets": {"receive_all": list(self.receive_all)}},
            "policy": {"mode": self.mode, "rules": rules, "sources": {"widgets": source}},
        }

    @property
    def mode_in_force(self):
        return self.source_mode or self.mode

    def is_bot(self, author):
        return author == BOT or author in self.bots

    def strength(self, message, *, follow_up):
        """`explicit`, `inferred`, or None where the gate refuses."""
        inferred = None if self.mode_in_force == "off" else "inferred"
        heard = message.addressed or message.scope in self.receive_all
        if self.is_bot(message.author):
            return inferred if message.author in self.bots and heard else None
        listed = message.author in (*self.allowed, OPERATOR)
        cell = self._cell(message, listed) if heard else "ignore"
        if (listed and (message.addressed or follow_up)) or cell == "explicit":
            return "explicit"
        return inferred if follow_up or cell == "inferred" else None

    def _cell(self, message, listed):
        if message.scope != "comments":
            return "inferred" if listed else "ignore"
        if listed:
            return self.listed_unaddressed
        return self.unlisted_addressed if message.addressed else self.unlisted_unaddressed
