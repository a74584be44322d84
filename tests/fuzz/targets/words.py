"""Plain text: similarity, asides, stops, quotations, attachments, secrets, cutting, and the host's sentences."""

from panel.display.stored_text import reason_of
from policy.assessment import quotes
from sources.github.channel.attachments import addresses
from superagent.config import secret_patterns
from superagent.config.causes import Cause
from superagent.config.text import head_and_tail, one_line, without
from superagent.core.evals.similarity import most_similar
from superagent.core.evals.stop_requests import is_bare_stop
from superagent.core.lessons import quotations
from superagent.core.threads.models import Delivery
from superagent.core.tickets.inbox import asides
from tests.fuzz.inputs import text_of
from tests.support.costly_texts import COSTLY, LONGEST_COMMENT

LONGEST = LONGEST_COMMENT
SEEDS = [
    "«@carol »can you have a look at this later today? cc fyi ptal",
    "«thanks so much for fixing the quick fix, »that's great work. lgtm :+1: ok 谢谢您的帮助 stop 停止",
    "https://github.com/user-attachments/assets/«a»?jwt=a https://private-user-images.githubusercontent.com«/a.b»",
    "«-----BEGIN PRIVATE KEY-----»\n«Ab3+» ghp_ github_pat_ glpat- AKIA xoxb-12345678- sk-ant- pypi-AgE hf_",
    "«a secret wo\n[… 1,000 bytes left out …]\nret word»",
    "«Stopped by a. »«x is still not satisfied after »",
    "«a: Field required; »",
    "«Never use tabs here. »«- a: \"b “c 「d 'e `f` <q> </q> <!-- g --> [h](i) ~~j~~ \n»",
    "«On a b\n»«From: a\n»«- a:\n  \n»«> »«'a »«\" »«a-»«<b »use no tabs",
    "«ﷺ»",
    *(COSTLY[name] for name in ("combining marks", "characters that expand", "mentions")),
]


def run(data):
    text = text_of(data)
    most_similar([text[:2000]], {1: text[-2000:]})
    asides.kind_of(text[: asides.LONGEST_ASIDE], is_colleague=bool)
    asides.kind_of(text[-asides.LONGEST_ASIDE :], is_colleague=bool)
    is_bare_stop(text)
    reason_of(Delivery(reason=Cause(text)))
    quotes(text[-1000:], text)
    if isinstance(found := quotations.find(text[-40:], text), quotations.Quotation):
        assert "\0" not in found.text + found.sentence
    addresses([text], "https://api.github.com")
    assert "a secret word" not in secret_patterns.masked(without(["a secret word"], text))
    assert len(one_line(text, 20)) <= 20
    assert len(head_and_tail(text, 100).encode()) <= 100
