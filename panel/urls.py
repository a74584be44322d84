"""The panel's routes."""

from django.contrib.auth.decorators import login_not_required
from django.urls import path
from django.views.i18n import set_language

from panel.sign_in import views as sign_in
from panel.views import (
    account,
    actions,
    decisions,
    evidence,
    github_app,
    overview,
    requests,
    search,
    sources,
    threads,
    tickets,
)
from panel.views.quality import review, trials, value
from panel.views.rehearsals import buttons, case, comparison, listing, run

ON_SOURCE = ["sync", "rebuild", "try-tests"]
ON_TICKET = ["stop", "retry", "allow-host"]
ON_TRIGGER = ["evaluate", "release", "dismiss"]

urlpatterns = [
    path("", overview.overview, name="overview"),
    path("requests/", requests.requests, name="requests"),
    path("search/", search.search, name="search"),
    path("threads/", threads.threads, name="threads"),
    path("threads/<int:pk>/", threads.thread, name="thread"),
    path("decisions/", decisions.decisions, name="decisions"),
    path("decisions/review/", review.queue, name="review"),
    path("decisions/review/<int:pk>/", review.case, name="review-case"),
    path("decisions/review/<int:pk>/verdict/", review.judge, name="review-judge"),
    path("decisions/review/<int:pk>/start/", review.start, name="review-start"),
    path("decisions/review/<int:pk>/undo/", review.take_back, name="review-undo"),
    *(path(f"decisions/trials/{kind}/", trials.start, {"kind": kind}, kind) for kind in ["backtest", "rerun"]),
    path("decisions/trials/<int:pk>/", trials.trial, name="trial"),
    path("decisions/trials/<int:pk>/stop/", trials.stop, name="stop-trial"),
    path("tickets/value/", value.value, name="value"),
    path("tickets/rehearsals/", listing.rehearsals, name="rehearsals"),
    path("tickets/rehearsals/start/", buttons.start, name="start-rehearsal"),
    path("tickets/rehearsals/compare/", comparison.compare, name="compare-rehearsals"),
    path("tickets/rehearsals/<int:pk>/", run.rehearsal, name="rehearsal"),
    path("tickets/rehearsals/<int:pk>/stop/", buttons.stop, name="stop-rehearsal"),
    path("tickets/rehearsals/<int:pk>/go-on/", buttons.go_on, name="continue-rehearsal"),
    path("tickets/rehearsals/cases/<int:pk>/", case.case, name="rehearsal-case"),
    path("tickets/rehearsals/cases/<int:pk>/after/<int:after>/", case.later_steps, name="later-case-steps"),
    path("sources/", sources.sources, name="sources"),
    path("sources/<name>/", sources.source, name="source"),
    *(path(f"sources/<name>/{each}/", actions.on_source, {"action": each}, each) for each in ON_SOURCE),
    path("lessons/<int:pk>/retire/", actions.retire_lesson, name="retire-lesson"),
    path("deliveries/<int:pk>/replay/", actions.on_delivery, {"action": "replay"}, "replay"),
    path("deliveries/<int:pk>/dismiss/", actions.on_delivery, {"action": "dismiss"}, "dismiss-delivery"),
    path("messages/<int:pk>/dismiss/", actions.dismiss_unsent, name="dismiss-unsent"),
    path("tickets/", tickets.tickets, name="tickets"),
    path("tickets/<int:pk>/", tickets.ticket, name="ticket"),
    path("tickets/<int:pk>/transcript/", tickets.transcript, name="transcript"),
    path("tickets/<int:pk>/transcript/after/<int:after>/", tickets.later_steps, name="later-steps"),
    path("tickets/<int:pk>/changes/", tickets.changes, name="changes"),
    path("tickets/<int:pk>/changes/after/<slug:shown>/", tickets.later_changes, name="later-changes"),
    path("tickets/<int:pk>/screens/<str:name>", evidence.screenshot, name="screenshot"),
    path("tickets/<int:pk>/preview/", evidence.preview, name="preview"),
    path("tickets/<int:pk>/reply/", actions.reply, name="reply"),
    *(path(f"tickets/<int:pk>/{each}/", actions.on_ticket, {"action": each}, each) for each in ON_TICKET),
    *(path(f"triggers/<int:pk>/{each}/", actions.on_trigger, {"action": each}, each) for each in ON_TRIGGER),
    path("triggers/<int:pk>/allow-sender/", actions.allow_sender, name="allow-sender"),
    path("pause/", actions.pause_work, name="pause"),
    path("resume/", actions.resume_work, name="resume"),
    path("connect/github/", github_app.start, name="github-app"),
    path("connect/github/created/", github_app.created, name="github-app-created"),
    path("connect/github/<slug:account>/sources/", github_app.sources, name="github-app-sources"),
    path("sign-in/", sign_in.SignInPage.as_view(), name="sign-in"),
    path("sign-in/<slug:provider>/", sign_in.start, name="sign-in-start"),
    path("sign-in/<slug:provider>/callback/", sign_in.callback, name="sign-in-callback"),
    path("language/", login_not_required(set_language), name="set_language"),
    path("setup/<str:token>/", account.setup, name="setup"),
]
