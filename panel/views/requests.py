"""The page on which an operator asks the agent for something without opening an issue."""

from typing import Any

from django import forms
from django.contrib import messages as notices
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache

from panel.accounts import actor_of
from panel.submissions import unsent
from sources.operator import messages


class RequestForm(forms.Form):
    source = forms.ChoiceField(label=_("Source"))
    text = forms.CharField(
        label=_("What should the agent do, or answer?"),
        widget=forms.Textarea({"rows": 6, "data-draft": True, "autofocus": True}),
    )

    def __init__(self, data: Any, initial: dict[str, str]) -> None:
        super().__init__(data, initial=initial)
        self.fields["source"].choices = [(name, name) for name in messages.workplaces()]  # type: ignore[attr-defined]


@never_cache
def requests(request: HttpRequest) -> HttpResponse:
    form = RequestForm(request.POST if request.method == "POST" else None, unsent.take_initial(request))
    if form.is_valid():
        trigger = messages.request(form.cleaned_data["source"], form.cleaned_data["text"], actor_of(request.user))
        notices.success(request, _("Your request was sent."))
        return redirect("thread", trigger.thread_id)
    return render(request, "panel/requests.html", {"form": form})
