"""The root of all routes: webhooks, the admin, the API, monitoring and the panel."""

from django.conf import settings
from django.contrib.auth.views import LogoutView
from django.urls import include, path, re_path

from panel.api.metrics import Metrics
from panel.roles import Role, needs
from panel.views import account, health
from superagent.core.ports.source_kind import source_kind

handler500 = "panel.views.server_error.server_error"

urlpatterns = [
    *(path(f"webhooks/{name}/", include(source_kind(name).urls())) for name in settings.SOURCE_KINDS),
    path("admin/", include("panel.admin.urls")),
    path("sign-out/", needs(Role.VIEWER)(LogoutView.as_view()), name="sign-out"),
    path("password/", account.change_password, name="password"),
    path("api/v1/", include("panel.api.urls")),
    re_path(r"^metrics/?$", Metrics.as_view()),
    re_path(r"^healthz/?$", health.healthz),
    re_path(r"^readyz/?$", health.readyz),
    path("", include("panel.urls")),
]
