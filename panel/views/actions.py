"""The panel's buttons. Each goes back to the page that it was on, which says what was done, or why not."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from panel.accounts import actor_of
from panel.roles import Role, needs
from panel.submissions import origin
from sources.operator import messages as operator
from superagent.config.text import storable
from superagent.core import allowed_list_sync, operator_actions
from superagent.core.declined import Declined
from superagent.core.effects.models import Effect
from superagent.core.lessons import retirement
from superagent.core.lessons.models import Lesson
from superagent.core.threads.models import Delivery, Trigger
from superagent.core.tickets.models import Ticket
from superagent.ops.configuration import refused_hosts, refused_senders
from superagent.ops.setup import project_tests
from superagent.work import pause

K = TypeVar("K")
Operations = dict[str, tuple[Callable[[K], None], str]]  # by action: the operation, and the message for its success


@require_POST
def on_ticket(request: HttpRequest, pk: int, action: str) -> HttpResponse:
    by, host = actor_of(request.user).name, request.POST.get("host", "")
    operations: Operations[int] = {
        "stop": (partial(operator_actions.stop, by=by), _("The Ticket is stopped.")),
        "retry": (operator_actions.retry, _("The Ticket goes on.")),
        "allow-host": (partial(refused_hosts.allow, host=host, by=by), _("The host is allowed.")),
    }
    return _act(request, get_object_or_404(Ticket, pk=pk).pk, *operations[action])


@require_POST
def on_trigger(request: HttpRequest, pk: int, action: str) -> HttpResponse:
    operations: Operations[int] = {
        "evaluate": (operator_actions.evaluate, _("The message will be evaluated again.")),
        "release": (operator_actions.release, _("The message is released.")),
        "dismiss": (partial(operator_actions.dismiss, by=actor_of(request.user).name), _("Dismissed.")),
    }
    return _act(request, get_object_or_404(Trigger, pk=pk).pk, *operations[action])


@needs(Role.ADMIN)
@require_POST
def allow_sender(request: HttpRequest, pk: int) -> HttpResponse:
    done = _("The sender is on the list now. To act on this message, evaluate it again.")
    allow = partial(refused_senders.allow, by=actor_of(request.user).name)
    return _act(request, get_object_or_404(Trigger, pk=pk).pk, allow, done)


@require_POST
def dismiss_unsent(request: HttpRequest, pk: int) -> HttpResponse:
    return _act(request, get_object_or_404(Effect, pk=pk).pk, operator_actions.dismiss_unsent, _("Dismissed."))


@require_POST
def on_delivery(request: HttpRequest, pk: int, action: str) -> HttpResponse:
    operations: Operations[int] = {
        "replay": (_replay, _("The delivery is replayed.")),
        "dismiss": (partial(operator_actions.dismiss_delivery, by=actor_of(request.user).name), _("Dismissed.")),
    }
    return _act(request, get_object_or_404(Delivery.objects.only("id"), pk=pk).pk, *operations[action])


def _replay(delivery: int) -> None:
    operator_actions.replay(delivery)
    if Delivery.objects.filter(id=delivery, outcome=Delivery.Outcome.FAILED).exists():
        raise Declined(_("It still cannot be understood, and is kept."))


@require_POST
def on_source(request: HttpRequest, name: str, action: str) -> HttpResponse:
    rebuilding = _("The repository will be set up from nothing, and its tests tried.")
    operations: Operations[str] = {
        "sync": (allowed_list_sync.request, _("The allowed list will be synced in a moment.")),
        "rebuild": (project_tests.request_rebuild, rebuilding),
        "try-tests": (project_tests.request_test_run, _("The repository's tests will be tried.")),
    }
    return _act(request, storable(name), *operations[action])


@require_POST
def retire_lesson(request: HttpRequest, pk: int) -> HttpResponse:
    retire = partial(retirement.retire, by=actor_of(request.user).name)
    return _act(request, get_object_or_404(Lesson, pk=pk).pk, retire, _("The lesson is retired."))


@require_POST
def reply(request: HttpRequest, pk: int) -> HttpResponse:
    ticket, text = get_object_or_404(Ticket, pk=pk), request.POST.get("text", "")
    if not text.strip():
        messages.error(request, _("The reply was empty, so it was not sent."))
        return _back(request)
    try:
        operator.reply(ticket, text, actor_of(request.user))
    except Declined as why:
        return render(request, "panel/unsent.html", {"why": why, "text": text}, status=409)
    messages.success(request, _("Your reply was sent."))
    return _back(request)


@require_POST
def pause_work(request: HttpRequest) -> HttpResponse:
    pause.pause(by=actor_of(request.user).name)
    return _back(request)


@require_POST
def resume_work(request: HttpRequest) -> HttpResponse:
    pause.resume()
    return _back(request)


def _act(request: HttpRequest, key: K, operation: Callable[[K], None], done: str) -> HttpResponse:
    try:
        operation(key)
    except Declined as why:
        messages.error(request, str(why))
    else:
        messages.success(request, done)
    return _back(request)


def _back(request: HttpRequest) -> HttpResponse:
    return redirect(origin.referring_page(request) or "overview")
