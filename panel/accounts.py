"""People's accounts, and the accounts behind API tokens."""

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX, make_password
from django.contrib.auth.models import User
from django.db import transaction
from django.urls import reverse
from django.utils.crypto import salted_hmac
from knox.models import AuthToken

# Django's forms allow no colon in a user name, so no person's account can have one of these names.
TOKEN_ACCOUNT = "token:{name}"


def someone_has_an_account() -> bool:
    return User.objects.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX).exists()


def setup_token() -> str:
    """Derived from the secret key, so every process knows it. It works only until a person has an account."""
    return salted_hmac("panel.accounts.setup", "", algorithm="sha256").hexdigest()[:40]


def setup_path() -> str | None:
    return None if someone_has_an_account() else reverse("setup", args=[setup_token()])


@transaction.atomic
def create_token(name: str) -> str:
    """Only its hash is stored."""
    account, _ = User.objects.get_or_create(
        username=TOKEN_ACCOUNT.format(name=name), defaults={"password": make_password(None)}
    )
    token: str = AuthToken.objects.create(account)[1]
    return token
