"""Where a setting is edited. Its key in the configuration file is its field's anchor."""

from urllib.parse import quote

from django.conf import settings
from django.urls import reverse


def url_of(key: str) -> str:
    """Returns the address of the field for a key like `policy.mode`. In a template: {% url "admin:setting" key %}."""
    match key.split("."):
        case ["policy" | "prompts" | "models" | "execution" | "registries" as page, *_]:
            path = reverse(f"admin:{page}")
        case ["sources", name, *_] if _is_name(name):
            path = reverse("admin:source", args=[name])
        case ["sign_in", name, *_] if _is_name(name):
            path = reverse("admin:provider", args=[name])
        case ["sign_in", *_]:
            return reverse("admin:providers")
        case [kind, name, *_] if _is_name(name) and kind in settings.SOURCE_KINDS:
            path = reverse("admin:account", args=[kind, name])
        case _:
            return reverse("admin:sources")
    return path if key.endswith(".kind") else f"{path}#{quote(key)}"  # a table's kind has no field


def _is_name(word: str) -> bool:
    return bool(word) and "/" not in word
