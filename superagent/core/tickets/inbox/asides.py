"""Recognising thanks, praise and people's talk among themselves, which need no worker.

Every word of an aside must be accounted for, so a message that holds anything unknown goes to the worker.
"""

import re
from collections.abc import Callable, Sequence
from enum import IntEnum

from policy.gate import Admission
from policy.schema import SourcePolicy, handle
from superagent.config.text import folded
from superagent.core.effects.actions import Say
from superagent.core.ports.events import Event
from superagent.core.threads.models import Trigger
from superagent.core.tickets.models import Ticket
from superagent.core.tickets.stage import Stage

LONGEST_ASIDE = 300

# Chinese marks no word's end, so only a few characters can be a name. One that may mean the agent is left over.
_NAME = r"@(?![\w-]*(?:agent|bot))(?:[a-z0-9_-]+|[\u3400-\u9fff]{1,4})(?![\w-])"
_THIS = r"(?:it|this|that|(?:the|this|your) (?:pr|pull request|fix|change|patch|answer|explanation|help|work))"
_THAT_IS = r"(?:that's |that is |this is )?"
_DOING = r"(?:fixing|doing|handling|explaining|adding|updating|checking|reviewing|looking into|taking care of|sorting)"
_A_THING = r"(?:all )?(?:the|this|that|your|my|our) (?:(?:quick|fast|clear|detailed|thorough|great|nice) )?[a-z]+"
_FOR_WHAT = rf"(?:{_DOING} )?(?:{_A_THING}(?: request)?|it|this|that)(?: out)?(?: so (?:quickly|fast))?|{_DOING}"
_GOOD = r"(?:great|good|nice|perfect|awesome|excellent|amazing|brilliant|wonderful|cool|neat|lovely|helpful)"
_LATER = r"(?:later(?: today)?|soon|shortly|now|today|tonight|tomorrow|after lunch|next week|on \w+day)"
_LOOK = rf"(?:(?:take|have) a look(?: at {_THIS})?|(?:look at|review|approve|merge|test|try)(?: {_THIS})?)"


def _phrases(words: str, signs: str) -> re.Pattern[str]:
    """Returns a pattern for any line of `words`, as whole words, and for `signs` anywhere."""
    return re.compile(rf"(?<![a-z])(?:{'|'.join(map(str.strip, words.strip().splitlines()))})(?![a-z])|{signs}")


_GRATITUDE = _phrases(
    rf"""
    (?:many )?(?:thanks|thank you|thx|ty|cheers)(?: (?:a lot|so much|very much|again|all))?(?: for (?:{_FOR_WHAT}))?
    (?:much )?appreciated|(?:i )?appreciate it|well done|danke|merci|gracias|obrigad[oa]
    {_THAT_IS}(?:exactly|just) what (?:i|we) (?:needed|wanted|meant)
    (?:{_THIS} )?(?:works|worked|helps|helped)(?: (?:now|for me|a lot|great|perfectly))?
    that (?:explains|fixed|answers) it
    (?:i'll|i will|will) {_LOOK}(?: {_LATER})?|merged|merging(?: {_LATER})?
    """,
    r"(?:非常|十分)?(?:谢谢|多谢|感谢)(?:[你您]的?(?:帮助|帮忙|修复|解答)?|[啦了])?|辛苦[了啦]?|ありがとう(?:ございます)?"
    r"|[🙏❤]|:(?:pray|heart):|\[(?:thanks|heart|感谢)\]",
)
_PRAISE = _phrases(
    rf"{_THAT_IS}(?:very |really )?{_GOOD}(?: (?:work|job|one|catch|fix|stuff))?|love it",
    r"太[好棒]了|很[好棒]|不错|厉害|点?赞|[🎉🚀👏🙌💯😊😀😄🙂✨🔥]|:(?:tada|rocket|clap):|:-?\)|\[(?:applause|赞|鼓掌)\]",
)
_APPROVAL = _phrases(
    rf"approved|lgtm|ship it|(?:{_THIS} )?look(?:s|ing) (?:{_GOOD}|fine|right)(?: to me)?", "(?:看起来|看着)没问题"
)
_AGREEMENT = _phrases("makes sense", r":\+1:|:thumbsup:|\[thumbsup\]|\+1(?![0-9])|👍")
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


class Aside(IntEnum):
    """The kinds, each more likely than the one before to be a go-ahead."""

    REMARK = 1  # thanks, or words for a colleague
    APPROVAL = 2  # of the agent's work, or of what a strand proposes
    AGREEMENT = 3  # with whatever was said last


def kind_of(text: str, *, is_colleague: Callable[[str], bool]) -> Aside | None:
    """Returns what a message is, without the agent's name, if it plainly asks nothing of the agent.

    An unknown name may be the agent's, mistyped, so only a colleague can be asked for more than a review.
    """
    if len(text) > LONGEST_ASIDE:
        return None
    plain = folded(text).replace("\u2019", "'").strip()
    rest, thanks = _GRATITUDE.subn(" ", plain)
    rest, agrees = _AGREEMENT.subn(" ", rest)
    rest, approves = _APPROVAL.subn(" ", rest)
    rest, praises = _PRAISE.subn(" ", rest)
    if (thanks or agrees or approves or praises) and not _FILLER.sub("", rest):
        return Aside.AGREEMENT if agrees else Aside.APPROVAL if approves or not thanks else Aside.REMARK
    names = [at[1:] for at in re.findall(_NAME, plain)]
    if _FOR_A_REVIEWER.fullmatch(plain) or (_FOR_A_COLLEAGUE.fullmatch(plain) and all(map(is_colleague, names))):
        return Aside.REMARK
    return None


def of_request(parts: Sequence[Event], thread_id: int, lists: SourcePolicy) -> Aside | None:
    """Returns the strongest kind among the parts of one sender's request, if each is an aside."""
    earlier = Trigger.objects.filter(thread=thread_id)

    def is_colleague(name: str) -> bool:
        listed = name in lists.allowed or name in map(handle, lists.synced.values())
        return listed or earlier.filter(actor_name__iexact=name, actor_is_bot=False, actor_is_operator=False).exists()

    def backs_advice(kind: Aside, strand: str) -> bool:
        others = earlier.exclude(actor_id=parts[0].message.actor.id)
        if strand:
            return kind is Aside.AGREEMENT or (kind is Aside.APPROVAL and others.filter(strand=strand).exists())
        return kind is Aside.AGREEMENT and others.exclude(candidate__admission=Admission.EXPLICIT).exists()

    kinds = []
    for part in parts:
        text = part.remainder.strip() if part.is_addressed else part.message.text.strip()
        if part.requests_changes or (part.is_addressed and "@" in text):
            return None
        if not (kind := kind_of(text, is_colleague=is_colleague)) or backs_advice(kind, part.strand):
            return None
        kinds.append(kind)
    return max(kinds)


def may_pass_over(aside: Aside, ticket: Ticket, message: Trigger) -> bool:
    """Returns whether the Ticket awaits review or has ended, and the aside answers nothing that it has said.

    Without a pull request, approval may be the go-ahead for a plan.
    """
    if (ticket.is_open and ticket.stage != Stage.REVIEW) or (aside > Aside.REMARK and not ticket.pull_request):
        return False
    last = ticket.effects.filter(payload__do="say", payload__strand=message.strand).order_by("id").last()
    return not (last and isinstance(said := last.action, Say) and re.search("[?\uff1f]", said.text))
