"""A refusal as a form words it. The same refusal of a file names keys and TOML, which a form does not show."""

import re

from django.utils.translation import gettext

from superagent.config.fields import gettext_noop as _

FOR_A_FORM = {
    _('acp needs an agent: give acp_preset = "dsh", or acp_command'): _("needs an agent preset or an agent command"),
    _('give this or acp_preset, not both; acp_preset = "" or acp_command = [] removes one'): _(
        "give this or an agent preset, not both"
    ),
    _("the sandbox sets PATH and HOME; to add a directory to PATH, use the key path"): _(
        "the sandbox sets PATH and HOME; add a directory under “Directories for PATH”"
    ),
    _("is how a secret is given, and these variables hold none; use prepare_env for a secret"): _(
        "this name is kept for secrets, which go under “Variables for preparing”"
    ),
    _("give either token, or app_id and private_key, not both."): _(
        "give either a token, or an App ID and a private key, not both."
    ),
    _('Remove a stored one with token = "", or with app_id = 0 and private_key = ""'): _(
        "Remove the stored token, or remove the private key and set the App ID to 0."
    ),
    _("is required, unless app_id and private_key are given"): _("is required, unless you give an App ID and its key"),
    _("is required with private_key"): _("is required with a private key"),
    _("is required with app_id"): _("is required with an App ID"),
    _('must be the RSA key from the App\'s .pem file, like { file = "app.pem" }'): _(
        "must be the whole text of the App's .pem file"
    ),
    _('is required, unless transport is "websocket"'): _("is required, unless events come over the long connection"),
}


def for_a_form(cause: str) -> str:
    for of_a_file, of_a_form in FOR_A_FORM.items():
        cause = cause.replace(gettext(of_a_file), gettext(of_a_form))
    if missing := re.search(r"\[\w+\.([^\]]*)\]$", cause):
        return gettext("names “%(name)s”, which does not exist") % {"name": missing[1]}
    return cause
