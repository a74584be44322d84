"""Recognising thanks, praise and people's talk among themselves, which need no worker.

Every word of an aside must be accounted for, so a message that holds anything unknown goes to the worker.
"""

import re
import unicodedata
from collections.abc import Callable

from policy.schema import Policy, handle
from superagent.core.effects.actions import Say
from superagent.core.ports.events import Event
from superagent.core.threads.models import Thread, Trigger
from superagent.core.tickets.models import Ticket
from superagent.core.tickets.stage import Stage

LONGEST_ASIDE = 300

# Chinese marks no word's end, so only a few characters can be a name. One that may mean the agent is left over.
_NAME = r"@(?![\w-]*(?:agent|bot))(?:[a-z0-9_-]+|[\u3400-\u9fff]{1,4})(?![\w-])"
_THIS = r"(?:it|this|that|(?:the|this|your) (?:pr|pull request|fix|change|patch|answer|explanation|help|work))"
_FOR_WHAT = rf"(?:(?:fixing|doing|handling|explaining|looking into) )?{_THIS}|the (?:quick|fast) (?:fix|answer|reply)"
_PRAISE = r"(?:great|good|nice|perfect|awesome|excellent|amazing|brilliant|wonderful|cool|neat|lovely)"
_LATER = r"(?:later(?: today)?|soon|shortly|now|today|tonight|tomorrow|after lunch|next week|on \w+day)"
_LOOK = rf"(?:(?:take|have) a look(?: at {_THIS})?|(?:look at|review|approve|merge|test|try)(?: {_THIS})?)"
_ENGLISH = rf"""
    (?:many )?(?:thanks|thank you|thx|ty|cheers)(?: (?:a lot|so much|very much|again|all))?(?: for (?:{_FOR_WHAT}))?
    (?:much )?appreciated|appreciate it|well done|love it|approved|lgtm|ship it
    (?:{_THIS} )?look(?:s|ing) (?:{_PRAISE}|fine|right)(?: to me)?
    (?:very )?{_PRAISE}(?: (?:work|job|one|catch|fix|stuff))?
    (?:{_THIS} )?(?:works|worked|helps|helped)(?: (?:now|for me))?|that (?:explains|fixed|answers) it|makes sense
    (?:i'll|i will|will) {_LOOK}(?: {_LATER})?|merged|merging(?: {_LATER})?
"""
_CHINESE = """
    (?:非常|十分)?(?:谢谢|多谢|感谢)[你您啦了]?|辛苦[了啦]?|太[好棒]了|很[好棒]|不错|厉害|点?赞|(?:看起来|看着)没问题
"""
_EMOJI = r"[🙏🎉❤🚀👏🙌💯😊😀😄🙂✨🔥]|:(?:tada|pray|heart|rocket|clap):|\[(?:thanks|heart|applause|赞|感谢|鼓掌)\]"
_AGREEMENT = re.compile(r":\+1:|:thumbsup:|\[thumbsup\]|\+1(?![0-9])|👍")
_PLEASANTRY = re.compile(
    rf"{_EMOJI}|{_AGREEMENT.pattern}|{_CHINESE.strip()}"
    rf"|(?<![a-z])(?:{'|'.join(map(str.strip, _ENGLISH.strip().splitlines()))})(?![a-z])"
)
# "OK" says yes when it stands alone, so it passes only beside a pleasantry.
_FILLER = re.compile(rf"{_NAME}|\b(?:ok|okay|got it|and)\b|好的|收到|[\s.,:;!~。、…—\ufe0f\U0001f3fb-\U0001f3ff-]")

_NAMES = rf"(?:{_NAME}[ ,:]*+)++"
_ONE_SENTENCE = r"(?:[^\n.?!;。@]|\.(?=\w))*+[.?!。 ]*+"
_FOR_A_REVIEWER = re.compile(
    rf"(?:cc|fyi|ptal):? {_NAMES}|{_NAMES}(?:fyi|ptal|wdyt|thoughts|what do you think"
    r"|(?:请|麻烦)?(?:帮忙)?看(?:一下|看|下)"
    rf"|(?:(?:can|could|would) you |do you want to )?(?:please )?{_LOOK}(?: please)?(?: {_LATER})?)[.?!。 ]*"
)
_FOR_A_COLLEAGUE = re.compile(
    rf"{_NAMES}(?:(?:(?:what|when|how) )?(?:can|could|would|will|do|did|are|have) you\b|你){_ONE_SENTENCE}"
)


def is_aside(text: str, *, is_colleague: Callable[[str], bool]) -> bool:
    """Returns whether a message, without the agent's name, plainly asks nothing of the agent.

    An unknown name may be the agent's, mistyped, so only a colleague can be asked for more than a review.
    """
    if len(text) > LONGEST_ASIDE:
        return False
    plain = unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'").strip()
    rest, pleasantries = _PLEASANTRY.subn(" ", plain)
    if pleasantries and not _FILLER.sub("", rest):
        return True
    if _FOR_A_REVIEWER.fullmatch(plain):
        return True
    return bool(_FOR_A_COLLEAGUE.fullmatch(plain)) and all(is_colleague(at[1:]) for at in re.findall(_NAME, plain))


def needs_no_worker(event: Event, thread: Thread, policy: Policy) -> bool:
    """Returns whether the event is an aside. In a strand, agreement may back what a reviewer has asked for."""

    def is_colleague(name: str) -> bool:
        lists = policy.of(thread.source_id)
        listed = name in lists.allowed or name in map(handle, lists.synced.values())
        return listed or thread.triggers.filter(actor_name__iexact=name, actor_is_bot=False).exists()

    text = event.remainder.strip() if event.is_addressed else event.message.text.strip()
    if (event.is_addressed and "@" in text) or (event.strand and _AGREEMENT.search(text)):
        return False
    return is_aside(text, is_colleague=is_colleague)


def is_at_rest(ticket: Ticket, message: Trigger) -> bool:
    """Returns whether the Ticket awaits review or has ended, and its last words were no question that this answers."""
    if ticket.is_open and ticket.stage != Stage.REVIEW:
        return False
    last = ticket.effects.filter(payload__do="say", payload__strand=message.strand).order_by("id").last()
    return not (last and isinstance(said := last.action, Say) and re.search("[?\uff1f]", said.text))
