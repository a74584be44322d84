"""The page that edits and previews the team's prompts."""

from dataclasses import asdict

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from panel.admin import differences
from panel.admin.editor import Editor
from panel.admin.forms.node import ABSENT
from panel.display.labels import PROMPT_PARTS
from prompts import builtin, upgrades, versions
from prompts.schema import Prompts
from superagent.ops.configuration import documents, prompt_review
from superagent.ops.configuration.config_file import BadKeys
from superagent.ops.configuration.edit_conflicts import EditBasis, EditConflict


def prompts(request: HttpRequest) -> HttpResponse:
    document = documents.current()
    overrides = document["prompts"]["overrides"]
    labels = {part: str(PROMPT_PARTS[part]) for part in builtin.parts()}
    # Each part shows the text in force. Saving drops an override that only copies its default.
    shown = document["prompts"] | {"overrides": {**builtin.parts(), **overrides}}
    editor = Editor(request, Prompts, document, ["prompts"], rows={"prompts.overrides": labels}, shown=shown)
    in_force = prompt_review.instructions()
    texts, is_draft = in_force, False
    if "preview" in request.POST:
        try:
            texts, is_draft = prompt_review.preview(editor.draft), True
        except BadKeys as bad:
            editor.refuse(bad.errors)
    elif editor.save():
        return editor.saved()
    changed = [
        asdict(each) | {"label": labels[each.part], "upgrade": differences.of_texts(each.old_default, each.new_default)}
        for each in upgrades.changed_defaults()
    ]
    previews = [(labels[name], text, differences.of_texts(in_force[name], text)) for name, text in texts.items()]
    nodes = zip(editor.root.fields["overrides"].children, builtin.parts().values(), strict=True)
    parts = [(node, node.value not in (ABSENT, default)) for node, default in nodes]
    context = {"parts": parts, "previews": previews, "is_draft": is_draft, "changed": changed}
    return editor.page("admin/prompts.html", version=versions.latest(), **context)


@require_POST
def choose_default(request: HttpRequest, part: str) -> HttpResponse:
    keep_mine = request.POST.get("choice") != "new"
    basis = EditBasis(("prompts",), request.POST.get("basis", ""))
    try:
        prompt_review.choose_default(part, keep_mine=keep_mine, basis=basis, author=request.user.get_username())
    except EditConflict:
        messages.error(request, _("Someone changed the prompts meanwhile. Compare them again."))
    else:
        said = _("Your text stays.") if keep_mine else _("The new default is in force. Your text is in the history.")
        messages.success(request, said)
    return redirect("admin:prompts")
