from django.apps import AppConfig
from django.contrib.auth import signals


class PanelConfig(AppConfig):
    name = "panel"

    def ready(self) -> None:
        from panel import auditing

        signals.user_logged_in.connect(auditing.signed_in)
        signals.user_logged_out.connect(auditing.signed_out)
        signals.user_login_failed.connect(auditing.sign_in_failed)
