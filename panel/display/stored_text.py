"""Stored reasons, errors and Reports, as sentences in the reader's language."""

import re

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from panel.display import host_sentences
from superagent.config.causes import Cause, Clause
from superagent.core.ports.assessor import AnswerCause
from superagent.core.threads.models import Delivery, Trigger
from superagent.core.tickets.models import Report, Ticket
from superagent.core.tickets.stage import Status
from superagent.work.run import RunCause

# What `describe_errors` says of one field. It is stored so, for the API and the logs.
_COMPLAINT = re.compile(
    r"(?:^|; )(?P<field>the whole|[\w.-]{1,200})\S{0,200}: (?:(?P<missing>Field required)|\w+ should |Value error"
    r"|Extra inputs|Invalid JSON|Assertion failed|Input tag|Unable to extract|must be a JSON|the post is empty)"
)
# Sentences of the Sources that end in the name of an exception or in a parser's complaints, and what is said instead.
_FOR_THE_LOG = {
    re.compile(r"No reply came from (?P<url>\S+) \(\w+\)\."): gettext_lazy("No reply came from %(url)s."),
    re.compile(r"Feishu did not answer: \w+"): gettext_lazy("Feishu did not answer."),
    re.compile(r"Feishu's answer has an unknown shape: .*"): gettext_lazy(
        "Feishu's answer was not in the expected form."
    ),
}


def worded(stored: object) -> str:
    """Words a Cause, or plain text. Words from outside stay as they came."""
    return Cause([_readable(each) for each in Cause(stored).clauses]).worded()


def reason_of(delivery: Delivery) -> str:
    """Only here can plain text be a parser's complaint. Anywhere else, a sentence of that shape is someone's own."""
    return worded([_complaints(each) or each if isinstance(each, str) else each for each in delivery.reason.clauses])


def summary_of(report: Report | None) -> str:
    """The host puts its reason before the worker's words when it turns a `ready` into a `blocked`."""
    if not report:
        return ""
    return worded(report.summary) if report.by_host or report.status == Status.BLOCKED else report.summary


def question_of(ticket: Ticket) -> str:
    return worded(ticket.question) if ticket.asked_by_host else ticket.question


def words_of(trigger: Trigger) -> str:
    """An operator's start has only the host's words to a model."""
    return _("Asked for this work with “Start now”.") if trigger.actor_is_operator else trigger.text


def _readable(clause: Clause) -> Clause:
    if isinstance(clause, dict):
        if clause["code"] == RunCause.UNEXPECTED_ERROR.stored:
            return _("An unexpected error occurred. The server's log has the details.")
        if clause["code"] != AnswerCause.ANSWER_REFUSED.stored:
            return clause
        # The reason is written for the model, which is asked to mend its answer.
        return clause | {"why": _complaints(clause.get("why", "")) or _("It was not in the form that was asked for.")}
    for pattern, sentence in _FOR_THE_LOG.items():
        if found := pattern.fullmatch(clause):
            return str(sentence) % found.groupdict()
    refusal = AnswerCause.ANSWER_REFUSED(why="")
    if clause.startswith(refusal):
        return _readable({"code": AnswerCause.ANSWER_REFUSED.stored, "why": clause.removeprefix(refusal)})
    return host_sentences.translated(clause)


def _complaints(text: str) -> str:
    """Returns a parser's complaints as sentences, or nothing if the text is something else."""
    if not _COMPLAINT.match(text):
        return ""
    return Cause(*dict.fromkeys(map(_complaint, _COMPLAINT.finditer(text)))).worded()


def _complaint(found: re.Match[str]) -> str:
    if found["field"] == "the whole":
        return _("Its content is not in the expected form.")
    if found["missing"]:
        return _("The field “%(field)s” is missing.") % found.groupdict()
    return _("The field “%(field)s” is not in the expected form.") % found.groupdict()
