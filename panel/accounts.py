"""People's accounts, and the accounts behind API tokens. Each change goes into the audit record."""

from axes.utils import reset
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX, make_password
from django.contrib.auth.models import AnonymousUser, User
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from knox.models import AuthToken

from panel.roles import Role, role_of
from superagent.config import store
from superagent.core.declined import Declined
from superagent.core.lessons import retirement
from superagent.core.ports.events import Actor
from superagent.ops import audit
from superagent.ops.models import Identity

# Django's forms allow no colon in a user name, so no person's account can have one of these names.
TOKEN_ACCOUNTS = {Role.OPERATOR: "token:{name}", Role.VIEWER: "viewer-token:{name}"}
HAS_PASSWORD = ~Q(password__startswith=UNUSABLE_PASSWORD_PREFIX)


def people() -> QuerySet[User]:
    """Returns the accounts that have a password, and those that sign in at a provider."""
    return User.objects.filter(HAS_PASSWORD | Q(identity__isnull=False)).select_related("identity")


def people_with_a_password() -> QuerySet[User]:
    return User.objects.filter(HAS_PASSWORD)


def identity_of(person: User) -> Identity | None:
    return getattr(person, "identity", None)


def someone_has_an_account() -> bool:
    return people_with_a_password().exists()


def actor_of(account: AbstractBaseUser | AnonymousUser) -> Actor:
    """Returns the account as the sender of an operator's message."""
    return Actor(id=str(account.pk), name=account.get_username())


def setup_token() -> str:
    """Returns the one-time link's token, derived from the secret key. It works only until a person has an account."""
    return salted_hmac("panel.accounts.setup", "", algorithm="sha256").hexdigest()[:40]


def setup_path() -> str | None:
    return None if someone_has_an_account() else reverse("setup", args=[setup_token()])


@transaction.atomic
def add_person(person: User, role: Role, *, by: str) -> None:
    store.lock()
    if User.objects.filter(username__iexact=person.username).exists():
        raise Declined(_("Someone already has this name."))
    vars(person).update(role.flags)
    person.save()
    audit.record(by, "add-person", f"{person.username}: {role.name.lower()}")


@transaction.atomic
def set_access(person_id: int, role: Role | None, *, active: bool, by: str) -> None:
    """One admin with a password always remains, also when two demote each other at once.

    Someone who signs in at a provider does not count, since the provider can take their access away. For them, no role
    means the one that the provider's table gives.
    """
    store.lock()
    person = people().get(id=person_id)
    identity = identity_of(person)
    if (identity.given_role if identity else role_of(person), person.is_active) == (role, active):
        return
    Identity.objects.filter(account=person).update(given_role=role)
    # Also when switching on: a sign-in that was under way as they were switched off may have stored a session.
    if active != person.is_active:
        _end_sessions(person)
    User.objects.filter(id=person_id).update(is_active=active, **(role.flags if role and not identity else {}))
    if not people_with_a_password().filter(is_superuser=True, is_active=True).exists():
        raise Declined(_("This is the last admin with a password. Make someone else who has one an admin first."))
    subject = f"{person.username}: {role.name.lower() if role else 'as configured'}"
    action = "switch-off-person" if not active else "set-role" if person.is_active else "switch-on-person"
    audit.record(by, action, subject)
    retirement.follow_authors()


def _end_sessions(person: User) -> None:
    Identity.objects.filter(account=person).end_sessions()
    current = Session.objects.filter(expire_date__gt=timezone.now()).iterator()
    theirs = [each.pk for each in current if each.get_decoded().get(SESSION_KEY) == str(person.pk)]
    Session.objects.filter(pk__in=theirs).delete()


@transaction.atomic
def set_password(person: User, password: str, *, by: str) -> None:
    """Set the password, which ends the person's sessions, and lift any lock after failed sign-ins."""
    person.set_password(password)
    person.save(update_fields=["password"])
    reset(username=person.username)
    audit.record(by, "set-password", person.username)


@transaction.atomic
def create_token(name: str, role: Role = Role.OPERATOR, *, by: str = "token create") -> str:
    """Returns a new API token, of which only the hash is stored."""
    username, fields = TOKEN_ACCOUNTS[role].format(name=name), {"password": make_password(None), **role.flags}
    account, _created = User.objects.update_or_create(username=username, defaults=fields)
    token: str = AuthToken.objects.create(account)[1]
    audit.record(by, "create-token", account.username)
    return token


@transaction.atomic
def create_first_token(name: str, role: Role, *, by: str) -> str:
    """Returns a new API token. Raises Declined if there is one of this name and role."""
    store.lock()
    if AuthToken.objects.filter(user__username=TOKEN_ACCOUNTS[role].format(name=name)).exists():
        raise Declined(_("There is a token of this name already, so no second one was made."))
    return create_token(name, role, by=by)


@transaction.atomic
def revoke_token(digest: str, *, by: str) -> None:
    """Delete the token that has this digest. A repeat changes nothing."""
    if token := AuthToken.objects.filter(digest=digest).select_related("user").first():
        audit.record(by, "revoke-token", token.user.username)
        token.delete()
        retirement.follow_authors()
