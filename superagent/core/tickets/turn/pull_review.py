"""The agent's review of the pull request on which a Ticket was asked for."""

from collections.abc import Sequence

from superagent.config.redaction import redact
from superagent.config.secret_patterns import masked
from superagent.core.declined import Declined
from superagent.core.effects.models import Effect
from superagent.core.ports.forge import Contribution
from superagent.core.ports.review import Review, ReviewComment
from superagent.core.tickets.models import Input, Ticket
from superagent.core.tickets.speech import agent_messages
from superagent.core.tickets.turn import push_target
from superagent.core.tickets.turn.turns import holding
from superagent.work.lease import Lease

# All of a review has to fit into one message, where each comment also gets a heading.
LONGEST_REVIEW = 60_000
HEADING = 150


def pull_request_of(ticket: Ticket) -> Contribution:
    """Returns the pull request to review, as the Forge has it now. Raises Declined if there is none."""
    if not (pull := push_target.contribution_of(ticket)):
        raise Declined(
            "Your Ticket did not begin on a pull request, so it cannot post a review. Nothing was posted. "
            "Give what you found as the summary of your `report`."
        )
    return pull


def post(
    lease: Lease, summary: str, comments: Sequence[ReviewComment], *, commit: str, is_the_fix: bool = False
) -> None:
    """Queue one review of this commit as the answer to the latest request. Raises Declined, or the Forge's errors."""
    pull_request_of(Ticket.objects.get(id=int(lease.key)))
    review = Review(commit=commit, comments=tuple(map(_without_secrets, comments)))
    sizes = (len(each.path + each.body + (each.suggestion or "")) + HEADING for each in review.comments)
    if (size := len(summary) + sum(sizes)) > LONGEST_REVIEW:
        raise Declined(
            f"The review is too long: {size:,} characters in all, of at most {LONGEST_REVIEW:,}. Nothing was posted. "
            "Keep what matters most."
        )
    summary = redact(summary)
    with holding(lease) as ticket:
        agent_messages.review(ticket, summary, review, is_the_fix=is_the_fix)


def later_heads(ticket: Ticket) -> list[str]:
    """Returns the pull request's heads since the base commit that the worker pushed or was told of, latest first."""
    notes = ticket.inputs.filter(kind=Input.Kind.NOTE, state=Input.State.READ)
    heads = [(each.created_at, each.key.split()[2]) for each in notes.filter(key__startswith="note head ")]
    if ticket.pull_requests.filter(thread=ticket.thread_id).exists():
        heads += [(each.created_at, each.key.split()[1]) for each in notes.filter(key__startswith="push ")]
        pushes = ticket.effects.filter(payload__do="push", state=Effect.State.SENT)
        heads += [(each.created_at, each.payload["sha"]) for each in pushes]
    return [sha for _, sha in sorted(heads, reverse=True)]


def _without_secrets(comment: ReviewComment) -> ReviewComment:
    texts = comment.model_dump(include={"path", "body", "suggestion"}, exclude_none=True)
    return comment.model_copy(update={name: masked(redact(text)) for name, text in texts.items()})
