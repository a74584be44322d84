"""Keeping a form that came after its session's end, until its page shows it again. It is never carried out."""

import base64
import re
import secrets
import zlib
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.utils import timezone
from django.utils.crypto import salted_hmac

from panel.submissions import form_key
from superagent.config.text import storable
from superagent.ops.models import UnsentForm

COOKIE = "unsent_forms"
# Anyone can send a form without signing in, so these bound the table.
MOST_FORMS, MOST_BYTES, LONGEST_PATH = 200, 200_000, 2000


def keep(request: HttpRequest, response: HttpResponse, page: str) -> None:
    browser = _browser(request) or secrets.token_hex(16)
    fields = request.POST.copy()
    for name in [name for name in fields if re.fullmatch(r"(\w+_)?password\d?|csrfmiddlewaretoken", name)]:
        del fields[name]
    packed = zlib.compress(fields.urlencode().encode())
    sealed = _cipher().encrypt(packed).decode() if len(packed) <= MOST_BYTES else ""
    page, action = (storable(path)[:LONGEST_PATH] for path in (unquote(urlsplit(page).path), request.path))
    with transaction.atomic():
        UnsentForm.objects.filter(browser=browser, page=page).delete()
        kept = UnsentForm.objects.create(browser=browser, page=page, action=action, sealed=sealed)
        UnsentForm.objects.filter(id__lte=kept.id - MOST_FORMS).delete()
    secure = settings.SESSION_COOKIE_SECURE
    response.set_cookie(COOKIE, browser, max_age=UnsentForm.KEPT, secure=secure, httponly=True, samesite="Lax")


def of_browser(request: HttpRequest) -> QuerySet[UnsentForm]:
    return UnsentForm.objects.filter(browser=_browser(request), at__gt=timezone.now() - UnsentForm.KEPT)


def bring_back(request: HttpRequest) -> UnsentForm | None:
    """Returns the form that waits for this page, and lets the page read it if it is this person's."""
    if not (form := of_browser(request).filter(page=storable(request.path)).last()):
        return None
    with suppress(InvalidToken):  # it was too large, or the secret key has changed
        fields = QueryDict(zlib.decompress(_cipher().decrypt(form.sealed)))
        if not form_key.is_anothers(fields, request.user.pk):
            vars(request)["unsent_fields"] = {form.action: fields}
    return form


def take_fields(request: HttpRequest, action: str = "") -> QueryDict | None:
    """Returns what was typed into this page's form for that path, by default the page's own, and was not sent."""
    fields: QueryDict | None = vars(request).get("unsent_fields", {}).pop(action or request.path, None)
    return fields


def take_initial(request: HttpRequest, action: str = "") -> dict[str, str]:
    """Returns the same as a Django form's `initial`."""
    return {name: str(value) for name, value in (take_fields(request, action) or QueryDict()).items()}


def text_left_over(request: HttpRequest) -> str:
    """Returns the text of a reply whose box the page no longer has."""
    return "".join(fields.get("text", "") for fields in vars(request).get("unsent_fields", {}).values())


def _browser(request: HttpRequest) -> str:
    given = request.COOKIES.get(COOKIE, "")
    return given if re.fullmatch(r"[0-9a-f]{32}", given) else ""


def _cipher() -> Fernet:
    return Fernet(base64.urlsafe_b64encode(salted_hmac("panel.submissions.unsent", "", algorithm="sha256").digest()))
