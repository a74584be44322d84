"""What the agent posts, which may repeat anything that it has read, and people's edits to that."""

from sources.feishu.channel import outgoing_text
from sources.github.forge.shared_text import merge_body
from sources.github.payloads import agent_posts, review_texts
from sources.github.payloads.mentions import mentions
from superagent.core.effects.host_section import without_imitation
from superagent.core.ports.channel import Outgoing
from superagent.core.ports.review import ReviewComment
from superagent.core.tickets.speech import chat_length
from tests.fuzz.inputs import parts_of
from tests.support.costly_texts import COSTLY, LONGEST_COMMENT

LONGEST = LONGEST_COMMENT
SEEDS = [
    "Hi @bob and &commat;bob, `@bob`\n\n```suggestion\n[redacted]\n```¦~~~\nopen¦<at user_id=all> <b> @_all 你好。",
    "Signed\n<!-- superagent:" + "0" * 32 + " -->\r\n\u200b@bob¦a\nb\nc¦a\nB\nc",
    "«a\n»¦«a\nb\n»¦«b\na\n»",
    *COSTLY.values(),
]


def run(data):
    text, edited, wanted = parts_of(data, 3)
    comment = ReviewComment(path="a", line=1, body=text, suggestion=edited)
    assert not mentions(review_texts.inline_text(comment, may_mention=frozenset()), "bob")
    agent_posts.as_read(text)
    without_imitation(text)
    agent_posts.split_after_opening(text)
    merge_body(written=text, found=edited, wanted=wanted)
    chat_length.joined([text, wanted], brief=True)
    outgoing_text.words_of(outgoing_text.content_of(Outgoing(text, key="")))
    outgoing_text.words_of(text)
