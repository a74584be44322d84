"""Tells the core which accounts are operators now, since only the panel knows the roles."""

from django.contrib.auth.models import User
from knox.models import AuthToken

from panel import accounts
from panel.roles import Role, role_of
from panel.sign_in.admission import Rules


class PanelOperators:
    def includes(self, account_id: str) -> bool:
        if not (account := User.objects.filter(pk=account_id, is_active=True).first()):
            return False
        if identity := accounts.identity_of(account):
            return (Rules().role_of(identity) or Role.VIEWER) >= Role.OPERATOR
        has_a_way_in = account.has_usable_password() or AuthToken.objects.filter(user=account).exists()
        return has_a_way_in and role_of(account) >= Role.OPERATOR
