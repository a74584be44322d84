"""The routes under /api/v1/."""

from django.urls import path
from drf_spectacular.views import SpectacularAPIView
from rest_framework.permissions import IsAuthenticated
from rest_framework.routers import DefaultRouter

from panel.api import actions, lessons, quality, setups, views

router = DefaultRouter()
router.include_format_suffixes = False
router.register("deliveries", views.Deliveries)
router.register("triggers", views.Triggers)
router.register("decisions", views.Decisions)
router.register("tickets", views.Tickets)
router.register("messages", views.Messages, basename="message")
router.register("attention", views.Attention, basename="attention")
router.register("lessons", lessons.Lessons)
router.register("setups", setups.Setups, basename="setup")
router.register("quality", quality.Quality, basename="quality")
router.register("ledger", quality.Ledger, basename="ledger")

urlpatterns = [
    path("schema/", SpectacularAPIView.as_view(permission_classes=[IsAuthenticated])),
    path("requests/", actions.make_request),
    path("sources/<slug:name>/sync/", actions.sync_source),
    path("sources/<slug:name>/rebuild/", setups.rebuild),
    path("sources/<slug:name>/try-tests/", setups.try_tests),
    path("pause/", actions.pause_work),
    path("resume/", actions.resume_work),
    *router.urls,
]
