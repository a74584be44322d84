"""The forms that start a Trial. What was typed into one that is refused comes back in its page's address."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import urlencode
from django.utils.translation import gettext_lazy as _

from panel.submissions import unsent
from panel.typed_numbers import NumberField
from superagent.core.declined import Declined
from superagent.core.quality import trial_limits
from superagent.core.rehearsals.limits import MOST_CASES

LONGEST_TYPED = 50


class LimitForm(forms.Form):
    max_usd = NumberField(label=_("Limit, in dollars"), min_value=0, max_value=trial_limits.MOST_USD)

    def values(self) -> dict[str, Any]:
        """Raises Declined."""
        if not self.is_valid():
            raise Declined(" ".join(f"{field.label}: {error}" for field in self for error in field.errors))
        return self.cleaned_data


class BacktestForm(LimitForm):
    source = forms.CharField(label=_("Source"))
    days = NumberField(whole=True, label=_("Days"), min_value=1, max_value=trial_limits.MOST_DAYS)

    field_order = ["source", "days", "max_usd"]


class RehearsalForm(LimitForm):
    source = forms.CharField(label=_("Source"))
    last = NumberField(whole=True, label=_("Number of fixes"), min_value=1, max_value=MOST_CASES)

    field_order = ["source", "last", "max_usd"]


def initial(request: HttpRequest, kind: str, action: str, usual: Mapping[str, object]) -> dict[str, str]:
    """Returns what the form that is sent to `action` starts with."""
    refused = {name: request.GET.get(f"{kind}-{name}", str(value)) for name, value in usual.items()}
    return refused | unsent.take_initial(request, action)


def refuse(request: HttpRequest, kind: str, form: LimitForm, why: object, page: str) -> HttpResponse:
    messages.error(request, str(why))
    typed = {f"{kind}-{name}": request.POST.get(name, "")[:LONGEST_TYPED] for name in form.fields}
    return redirect(f"{page}?{urlencode(typed)}")
