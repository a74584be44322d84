"""The pages that edit the providers at which people sign in."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from panel.admin.editor import Editor, new_table
from panel.sign_in.views import callback_address
from superagent.ops.configuration import bound_names, config_change, documents
from superagent.ops.configuration.edit_conflicts import EditBasis, EditConflict
from superagent.ops.configuration.sign_in_providers import KINDS, SECTION, Provider, configured


@require_safe
def providers(request: HttpRequest) -> HttpResponse:
    kinds = [(kind, schema.title) for kind, schema in KINDS.items()]
    return render(request, "admin/providers.html", {"providers": configured().items(), "kinds": kinds})


def provider(request: HttpRequest, name: str) -> HttpResponse:
    found = _named(name)
    editor = Editor(request, type(found), documents.current(), [SECTION, name], given={"kind": found.kind})
    if editor.save():
        return editor.saved()
    bound, callback = bound_names.of(found), callback_address(request, name)
    names = [(each, bound.get(each)) for each in sorted(found.names)]
    return editor.page("admin/provider.html", name=name, provider=found, callback=callback, names=names)


def new_provider(request: HttpRequest, kind: str) -> HttpResponse:
    if kind not in KINDS:
        raise Http404
    editor = new_table(request, KINDS[kind], SECTION, given={"kind": kind})
    if editor.errors or not editor.save():
        heading = _("Sign-in with %(kind)s") % {"kind": KINDS[kind].title}
        return editor.page("admin/new_provider.html", heading=heading, callback=callback_address(request, "NAME"))
    return editor.saved(reverse("admin:provider", args=[editor.path[1]]))


@require_POST
def remove_provider(request: HttpRequest, name: str) -> HttpResponse:
    _named(name)
    try:
        basis = EditBasis((SECTION, name), request.POST.get("basis", ""))
        config_change.apply({}, author=request.user.get_username(), replacing=basis)
    except EditConflict:
        messages.error(request, _("Someone changed this provider meanwhile, so it was not removed."))
        return redirect("admin:provider", name)
    messages.success(request, _("The provider is removed, and all who came through it are signed out."))
    return redirect("admin:providers")


def _named(name: str) -> Provider:
    if not (found := configured().get(name)):
        raise Http404
    return found
