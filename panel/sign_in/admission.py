"""Who gets in through a provider, and in which role. The same rule runs at the sign-in and at every later request."""

import re
from collections.abc import Mapping
from itertools import count

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from panel.audit_middleware import record_refused_sign_in
from panel.roles import Role
from panel.sign_in.visitor import Visitor
from superagent.config import store
from superagent.core.declined import Declined
from superagent.ops import audit
from superagent.ops.configuration import bound_names, sign_in_providers
from superagent.ops.configuration.sign_in_providers import BY_ID, Provider
from superagent.ops.models import Identity


class Rules:
    """The providers that are switched on, as they are now."""

    def __init__(self) -> None:
        self._providers = {
            each.authority: (each, bound_names.of(each)) for each in sign_in_providers.enabled().values()
        }

    def role_of(self, identity: Identity) -> Role | None:
        """Returns None if no entry lets them in. A role that an admin gave lets nobody in by itself."""
        if identity.authority not in self._providers:
            return None
        provider, bound = self._providers[identity.authority]
        names = {BY_ID + identity.subject, *(name for name, subject in bound.items() if subject == identity.subject)}
        entries = [each for each in provider.people if each.name in names]
        entries += [each for each in provider.groups if each.name in identity.groups]
        if not entries:
            return None
        return Role(identity.given_role) if identity.given_role else max(Role[each.role.upper()] for each in entries)


def admit(name: str, authority: str, visitor: Visitor) -> User:
    """Returns the visitor's account, which their first sign-in makes. Raises Declined, and then makes none."""
    with transaction.atomic():
        store.lock()
        if not (provider := sign_in_providers.enabled_at(authority)):
            raise Declined(_("This way of signing in has been switched off."))
        identity = _brought_up_to_date(provider, visitor)
        role = Rules().role_of(identity)
        if identity.pk and not role:
            Identity.objects.filter(pk=identity.pk).end_sessions()
        if role and not identity.pk:
            identity.account = User.objects.create_user(_free_username(visitor.nickname, name))
            identity.save()
            audit.record(name, "add-person", f"{identity.account.username}: {role.name.lower()}")
    if role and identity.account.is_active:
        return identity.account
    actor = identity.account.username if identity.pk else _username(visitor.nickname, f"{name}, no account")
    record_refused_sign_in(actor, BY_ID + visitor.subject)
    if identity.pk and not identity.account.is_active:
        raise Declined(_("An admin has switched your account off."))
    raise Declined(_refusal(visitor))


def _brought_up_to_date(provider: Provider, visitor: Visitor) -> Identity:
    """Store what the provider said. That also ends the other sessions of someone who has left their group."""
    for name, subject in {visitor.verified_name: visitor.subject, **visitor.organizations}.items():
        bound_names.bind(provider, name, subject)
    key = {"authority": provider.authority, "subject": visitor.subject}
    identity = Identity.objects.filter(**key).first() or Identity(**key)
    identity.known_as, identity.groups = visitor.verified_name, _groups(provider, visitor, bound_names.of(provider))
    if identity.pk:
        identity.save(update_fields=["known_as", "groups"])
    return identity


def _groups(provider: Provider, visitor: Visitor, bound: Mapping[str, str]) -> list[str]:
    """Returns the visitor's configured groups, but none of an organization that has only taken over a name."""
    namesakes = {name for name, subject in visitor.organizations.items() if bound.get(name) != subject}
    configured = visitor.groups & {each.name for each in provider.groups}
    return sorted(group for group in configured if group.partition("/")[0] not in namesakes)


def _username(nickname: str, origin: str) -> str:
    """No password's account has a space in its name, and every token's has a colon, so this is neither's."""
    return f"{re.sub(r'[^A-Za-z0-9._-]', '', nickname.partition('@')[0])[:60] or 'someone'} ({origin})"


def _free_username(nickname: str, provider: str) -> str:
    names = (_username(nickname, f"{provider} {number}" if number > 1 else provider) for number in count(1))
    return next(name for name in names if not User.objects.filter(username__iexact=name).exists())


def _refusal(visitor: Visitor) -> str:
    sentence = _("Your account has no access here. An admin can let you in by this name: %(id)s")
    if visitor.has_hidden_groups:
        sentence = _(
            "GitHub would not show your memberships. An owner of your organization may have to approve this app, "
            "or an admin can let you in by this name: %(id)s"
        )
    return sentence % {"id": BY_ID + visitor.subject}
