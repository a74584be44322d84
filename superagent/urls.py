from django.conf import settings
from django.contrib import admin
from django.urls import include, path

from superagent.core.ports import source_kind

urlpatterns = [
    *(path(f"webhooks/{name}/", include(source_kind(name).urls())) for name in settings.SOURCE_KINDS),
    path("admin/", admin.site.urls),
    path("api/v1/", include("panel.api.urls")),
    path("", include("panel.urls")),
]
