"""The panel's Django app, which connects Django's sign-in signals to the audit record."""

from django.apps import AppConfig
from django.contrib.auth import signals


class PanelConfig(AppConfig):
    name = "panel"

    def ready(self) -> None:
        from panel import audit_middleware

        signals.user_logged_in.connect(audit_middleware.signed_in)
        signals.user_logged_out.connect(audit_middleware.signed_out)
        signals.user_login_failed.connect(audit_middleware.sign_in_failed)
