"""Serving a Ticket's preview, as stored work."""

import threading
from contextlib import suppress
from typing import NoReturn

from redis import RedisError

from executor.directories import TicketDirectory
from executor.evidence import application
from executor.evidence.checkouts import CannotRun, Checkouts, Version
from executor.evidence.previews import relay, schedule
from executor.evidence.previews.forwarding import Forwarder
from executor.evidence.pushed_head import sandboxes_for
from executor.git.command import GitError
from executor.models import Preview
from executor.sandbox.bubblewrap import CannotStart
from executor.sandbox.session import Sandbox
from superagent.config.causes import Cause
from superagent.config.redaction import redact
from superagent.config.text import last
from superagent.core.ports.failures import OutsideError
from superagent.core.tickets.evidence_record import Evidence, Remark
from superagent.core.tickets.models import Ticket
from superagent.work.lease import Lease
from superagent.work.models import Work

AT_ONCE = 6  # as many requests as a browser sends to one host
WATCH_SECONDS = 1
SECONDS_BEHIND_A_CHECK = 2


def serve(lease: Lease) -> float | None:
    """Serve until the preview is no longer wanted. When the head moves, it is interrupted and starts again."""
    ticket = Ticket.objects.select_related("evidence", "mandate").get(id=int(lease.key))
    row, evidence = Preview.objects.filter(ticket=ticket), ticket.evidence
    if not evidence or ticket.id not in schedule.wanted():
        return None
    if not schedule.is_possible(ticket):
        return SECONDS_BEHIND_A_CHECK if Work.objects.filter(kind="verify", key=lease.key).exists() else None
    unchanged = Ticket.objects.filter(id=ticket.id, evidence=evidence, evidence__stored_at=evidence.stored_at)
    try:
        if lease.work.is_suspect:
            raise CannotRun(Remark.CHECK_CRASHED())
        with lease.unless(lambda: ticket.id not in schedule.wanted() or not unchanged.all().exists()):
            _run(ticket, evidence.record, lease)
    except CannotRun as error:
        failure, output = error.remark, error.output
    except (OutsideError, CannotStart, GitError) as error:
        failure, output = Remark.NO_ENVIRONMENT(), str(error)
    with lease.atomic():
        row.update(failure=Cause(failure), output=last(redact(output), application.KEPT_CHARACTERS))
    return None


def _run(ticket: Ticket, evidence: Evidence, lease: Lease) -> NoReturn:
    request = evidence.screens_request
    assert request
    checkouts, done = Checkouts(sandboxes_for(ticket, lease), TicketDirectory(ticket.id), "preview"), threading.Event()
    with checkouts.open(Version(evidence.commit)) as sandbox:
        application.start(sandbox, request, most_seconds=checkouts.settings.verify_timeout_seconds)
        arguments = [ticket.id, Forwarder(sandbox, request.port), done]
        try:
            for _ in range(AT_ONCE):
                threading.Thread(target=_answer_until, args=arguments, name="preview", daemon=True).start()
            with lease.atomic():
                holder = schedule.holder_name(lease.work.id, lease.work.attempt)
                Preview.objects.filter(ticket=ticket).update(holder=holder)
            _watch(sandbox, request.port)
        finally:
            done.set()


def _watch(sandbox: Sandbox, port: int) -> NoReturn:
    """Raises CannotRun once the application has failed, so that opening the preview again starts it anew."""
    while True:
        sandbox.lease.sleep(WATCH_SECONDS)
        application.require_running(sandbox, port)


def _answer_until(ticket_id: int, forwarder: Forwarder, done: threading.Event) -> None:
    while not done.is_set():
        with suppress(RedisError):
            if request := relay.next_request(ticket_id):
                relay.answer(request, forwarder.forward(request))
            continue
        done.wait(WATCH_SECONDS)
