"""The messages of an Eval's call: all of its Snapshot, or less for a model with a small context."""

from pydantic_ai import ModelRequest

from executor.llm import attachments
from superagent.config.redaction import redact
from superagent.config.text import head_and_tail
from superagent.core.ports.assessor import Inquiry
from superagent.core.ports.snapshot import Said, Snapshot

ROOMS = (None, 2000, 300)  # for each earlier message, in bytes
LATEST_KEPT = 4
ROOM_OF_A_REQUEST = 5  # times that of an earlier message
CORRECTION = "A note from the host: your last answer to this was refused, because {why}. Answer with one valid call."


def messages(inquiry: Inquiry, room: int | None) -> list[ModelRequest]:
    snapshot = _shortened(inquiry.snapshot, room) if room else inquiry.snapshot
    texts = [CORRECTION.format(why=inquiry.refused)] if inquiry.refused else []
    texts.append(snapshot.model_dump_json(indent=1, exclude_defaults=True))
    return [*attachments.shown(inquiry.attachments), *(ModelRequest.user_text_prompt(redact(each)) for each in texts)]


def _shortened(snapshot: Snapshot, room: int) -> Snapshot:
    opening, later = snapshot.conversation[:1], snapshot.conversation[1:]
    changes = {
        "related": (),
        "conversation": tuple(_cut(each, room) for each in (*opening, *later[-LATEST_KEPT:])),
        "earlier_messages": snapshot.earlier_messages or len(later) > LATEST_KEPT,
        "requests": tuple(_cut(each, room * ROOM_OF_A_REQUEST) for each in snapshot.requests),
    }
    return snapshot.model_copy(update=changes)


def _cut(said: Said, room: int) -> Said:
    return said.model_copy(update={key: head_and_tail(getattr(said, key), room) for key in ("text", "about")})
