from sources.github.payloads.agent_posts import body_of
from sources.github.settings import AccountSettings
from superagent.core.ports.channel import Outgoing


def test_suggestion_that_holds_a_mask_cannot_be_committed_with_a_click():
    whole = "```suggestion\nretries = 2\n```\n"
    text = f"{whole}\r\n> ````suggestion\n> key = '[redacted]'  # a suggestion\n> ````\n"
    body = body_of(Outgoing(text=text, key="0" * 32, may_mention=frozenset()), AccountSettings(token="a-test-token"))
    assert body.endswith(f"{whole}\r\n> ````\n> key = '[redacted]'  # a suggestion\n> ````\n")
