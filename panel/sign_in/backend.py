"""The Django backend of the sessions that began at a provider."""

from typing import Any

from django.contrib.auth.backends import BaseBackend
from django.contrib.auth.models import User

from panel.sign_in.admission import Rules
from superagent.ops.models import Identity


class ProviderBackend(BaseBackend):
    def get_user(self, user_id: Any) -> User | None:
        """Returns the account in the role that it has now, or None once nothing lets it in."""
        identity = Identity.objects.select_related("account").filter(account=user_id, account__is_active=True).first()
        if not identity or not (role := Rules().role_of(identity)):
            return None
        vars(identity.account).update(role.flags)
        return identity.account
