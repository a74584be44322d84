"""What the admin calls a setting: its page, the tables around it, and its field's label."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, get_args, get_origin

from django.conf import settings
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from panel.admin.forms.tables import plain_type, title_of_field
from panel.display.labels import PROMPT_PARTS
from policy.schema import Policy
from prompts.schema import Prompts
from superagent.config.registries import Registries
from superagent.config.schema import Execution, Models
from superagent.core.ports.diagnostics import title_of
from superagent.core.ports.source_kind import source_kind
from superagent.ops.configuration.sign_in_providers import KINDS

TABLES = {
    "policy": (gettext_lazy("Policy"), Policy),
    "prompts": (gettext_lazy("Prompts"), Prompts),
    "models": (gettext_lazy("Models"), Models),
    "execution": (gettext_lazy("Execution"), Execution),
    "registries": (gettext_lazy("Registries"), Registries),
}
# No form has a field for these.
UNTITLED = {"kind": gettext_lazy("Kind"), "sources": gettext_lazy("Sources"), "synced": gettext_lazy("Group members")}


def name_of(key: str) -> str:
    section, *path = re.findall(r"[^.\[\]]+", key) or [""]
    schemas: list[Any]
    if section in TABLES:
        heading, schemas = str(TABLES[section][0]), [TABLES[section][1]]
    else:
        heading, schemas = _named_table(section, path.pop(0) if path else "")
    return " › ".join([heading, *_labels(schemas, path)])


def _named_table(section: str, name: str) -> tuple[str, list[Any]]:
    """Returns a table's heading, and the schemas of which it has one. The table itself may be gone."""
    if section == "sign_in":
        return _("Sign-in provider %(name)s") % {"name": name}, list(KINDS.values())
    if section in settings.SOURCE_KINDS:
        heading = _("%(kind)s account %(name)s") % {"kind": title_of(section), "name": name}
        return heading, [source_kind(section).account_schema]
    return _("Source %(name)s") % {"name": name}, [source_kind(kind).settings_schema for kind in settings.SOURCE_KINDS]


def _labels(kinds: list[Any], path: Sequence[str]) -> Iterator[str]:
    for part in path:
        fields = [each.model_fields[part] for each in kinds if part in getattr(each, "model_fields", ())]
        if fields:
            yield str(UNTITLED.get(part) or title_of_field(part, fields[0]))
            kinds = [plain_type(field.annotation)[0] for field in fields]
            continue
        if part in PROMPT_PARTS and "overrides" in path:
            yield str(PROMPT_PARTS[part])
            continue
        is_list = any(get_origin(each) is tuple for each in kinds)
        yield _("entry %(number)d") % {"number": int(part) + 1} if is_list and part.isdecimal() else part
        kinds = [plain_type(get_args(each)[0 if is_list else -1])[0] for each in kinds if get_args(each)]
