from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path, re_path

from panel.views import health, overview, setup

urlpatterns = [
    path("", overview.overview, name="overview"),
    path("sign-in/", LoginView.as_view(template_name="panel/sign_in.html"), name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("setup/<str:token>/", setup.setup, name="setup"),
    re_path(r"^healthz/?$", health.healthz),
    re_path(r"^readyz/?$", health.readyz),
]
