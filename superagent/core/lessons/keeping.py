"""Keeping a lesson for a worker. Only code decides whose words they are, so a misled worker can plant none."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from django.utils import timezone

from superagent.core.declined import Declined
from superagent.core.lessons import message_changes, paths, selection
from superagent.core.lessons.authors import Allowed, Authors
from superagent.core.lessons.models import Lesson
from superagent.core.lessons.quotations import Flaw, Quotation, gist
from superagent.core.ports.events import HostWords
from superagent.core.ports.failures import OutsideError
from superagent.core.threads.models import Delivery, Trigger
from superagent.core.tickets.models import Input, Ticket
from superagent.core.tickets.turn import turns
from superagent.work.lease import Lease

LONGEST_QUOTATION = 500
MOST_OF_A_MESSAGE = 10
MOST_OF_A_TICKET = 30

TOO_LONG = f"A lesson has at most {LONGEST_QUOTATION} characters. Quote only the sentence that states the rule."
NOT_ALLOWED = (
    "Those words are not from a person on the allowed list who was directing you, so they cannot be kept. Go on "
    "without a lesson."
)
CHANGED = "The message was deleted, or no longer has those words, so they cannot be kept. Go on without a lesson."
RETIRED = "A lesson with those words of that message was retired, and does not come back. Go on without it."
ENOUGH = "No more lessons can be kept from this {what}: it has given {count}. Go on with your work."
REFUSALS = {
    Flaw.ABSENT: (
        "No request or direction that you were sent has those words. Copy one unbroken passage from such a message's "
        "`text`, with nothing reworded or left out. Files, titles and the rest of a thread cannot be quoted."
    ),
    Flaw.NOT_THEIR_OWN: (
        "Those words are quoted, hidden or code in their message, so they are not its author's own. Quote only what "
        "the author says in their own sentences, or keep nothing."
    ),
    Flaw.TOO_SHORT: "That has too few of the author's own words. Quote the whole sentence that states the rule.",
}


@dataclass(frozen=True)
class Kept:
    lesson: Lesson
    is_new: bool


def keep(ticket: Ticket, lease: Lease, quotation: str, given: Sequence[str], exists: Callable[[str], bool]) -> Kept:
    """Keep the words once, or raise Declined. `exists` says whether the repository has a path."""
    if len(quotation) > LONGEST_QUOTATION:
        raise Declined(TOO_LONG)
    limits = paths.cleaned(given)
    trigger, found = _find(ticket, quotation)
    if len(found.text) > LONGEST_QUOTATION:
        raise Declined(TOO_LONG)
    workplace = ticket.mandate.place_of_work
    new = Lesson(
        workplace_id=workplace.source,
        repository=workplace.repository,
        trigger=trigger,
        ticket=ticket,
        text=found.text,
        sentence=_present_sentence(trigger, found),
        paths=limits,
        shown_paths=[each for each in limits if paths.is_real(each, exists)],
        reread_at=timezone.now(),
    )
    said = _what_is_said(new)
    new.fingerprint = hashlib.sha256(f"{trigger.thread_id if new.is_private else ''}\n{said}".encode()).hexdigest()
    # Words that are said in the repository are kept even if a chat has them, since they then reach public work too.
    others = Lesson.objects.active().of(workplace).exclude(fingerprint=new.fingerprint) if new.is_private else []
    alike = [each for each in others if _what_is_said(each) == said and _holds_wherever(each, new)]
    known = next(iter(selection.within_reach(ticket, alike)), None)
    with turns.holding(lease):
        if earlier := _of_same_passage(new):
            return _repeat(earlier, new)
        return Kept(known, is_new=False) if known else _store(new)


def _what_is_said(lesson: Lesson) -> str:
    """The same words may say the opposite in another sentence, and each author's lesson goes with that author."""
    return "\n".join([lesson.trigger.actor_id, gist(lesson.text), gist(lesson.sentence)])


def _holds_wherever(earlier: Lesson, new: Lesson) -> bool:
    return not earlier.paths or (bool(new.paths) and set(new.paths) <= set(earlier.paths))


def _find(ticket: Ticket, quotation: str) -> tuple[Trigger, Quotation]:
    read = ticket.inputs.filter(state__in=[Input.State.READ, Input.State.HANDED_BACK], trigger__isnull=False)
    authors, refusal = Authors(), REFUSALS[Flaw.ABSENT]
    messages = [each.message for each in read.select_related("trigger__candidate", "trigger__thread__source")]
    # If the words were said both in the repository and in private, the lesson is the repository's.
    for trigger in sorted(messages, key=lambda each: (each.source_id != ticket.mandate.workplace_id, -each.id)):
        if (found := message_changes.quoted_from(trigger.text, quotation)) is Flaw.ABSENT:
            continue
        if not (_is_a_persons_direction(trigger) and authors.of(trigger) is Allowed.YES):
            refusal = NOT_ALLOWED
        elif isinstance(found, Quotation):
            return trigger, found
        else:
            refusal = REFUSALS[found]
    raise Declined(refusal)


def _is_a_persons_direction(trigger: Trigger) -> bool:
    if trigger.actor_is_operator or trigger.text in set(HostWords) or trigger.is_edit or trigger.unconfirmed:
        return False
    # An author who adds a mention to an old message may not have seen what someone else had written into it.
    earlier = Delivery.objects.filter(thread_key=trigger.thread.key, received_at__lt=trigger.received_at)
    was_touched = earlier.filter(url=trigger.url).exclude(sender__in=["", trigger.actor_name]).exists()
    return trigger.candidate.is_explicit and not was_touched


def _present_sentence(trigger: Trigger, found: Quotation) -> str:
    """Returns the sentence as its author has it now. If the message cannot be read, a later reading catches up."""
    try:
        change = message_changes.changes_to(trigger.thread, [trigger]).get(trigger.handle)
    except OutsideError:
        return found.sentence
    if not change:
        return found.sentence
    if not isinstance(now := message_changes.quoted_from(change.text or "", found.text), Quotation):
        raise Declined(CHANGED)
    return now.sentence if change.is_by_author else found.sentence


def _of_same_passage(new: Lesson) -> Lesson | None:
    """Returns the message's lesson that says all of these words. Raises Declined if that is retired."""
    words, earlier = gist(new.text), list(new.trigger.lessons.all())
    for each in earlier:
        if each.state == Lesson.State.ACTIVE and _overlap(gist(each.text), words) and words in gist(each.sentence):
            return each
    # Any other part of the sentence would bring all of it back.
    retired = [each for each in earlier if each.state == Lesson.State.RETIRED]
    if any(gist(each.text) in gist(new.sentence) or words in gist(each.sentence) for each in retired):
        raise Declined(RETIRED)
    return None


def _overlap(one: str, other: str) -> bool:
    return one in other or other in one


def _store(new: Lesson) -> Kept:
    same = Lesson.objects.active().filter(workplace=new.workplace_id, repository=new.repository)
    same = same.filter(fingerprint=new.fingerprint)
    if earlier := same.first():
        return _repeat(earlier, new)
    if (count := new.trigger.lessons.count()) >= MOST_OF_A_MESSAGE:
        raise Declined(ENOUGH.format(what="message", count=count))
    if (count := new.ticket.lessons.count()) >= MOST_OF_A_TICKET:
        raise Declined(ENOUGH.format(what="Ticket", count=count))
    Lesson.objects.bulk_create([new], ignore_conflicts=True)  # another Ticket may keep the same words at this moment
    message_changes.schedule(new.trigger.source_id)
    stored = same.get()
    return Kept(stored, is_new=stored.ticket_id == new.ticket_id)


def _repeat(earlier: Lesson, new: Lesson) -> Kept:
    """The lesson gets the new paths too. If it had to be said again, it comes before what was said in between."""
    if earlier.trigger_id != new.trigger_id:
        earlier.said_at = new.said_at
    both = list(dict.fromkeys([*earlier.paths, *new.paths]))
    is_limited = earlier.paths and new.paths and len(both) <= paths.MOST_PATHS
    earlier.paths = both if is_limited else []
    earlier.shown_paths = [each for each in earlier.paths if each in (*earlier.shown_paths, *new.shown_paths)]
    earlier.save(update_fields=["paths", "shown_paths", "said_at"])
    return Kept(earlier, is_new=False)
