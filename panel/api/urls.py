from django.urls import path
from drf_spectacular.views import SpectacularAPIView
from rest_framework.permissions import IsAuthenticated
from rest_framework.routers import DefaultRouter

from panel.api import views

router = DefaultRouter()
router.include_format_suffixes = False
router.register("deliveries", views.Deliveries)
router.register("triggers", views.Triggers)
router.register("decisions", views.Decisions)
router.register("tickets", views.Tickets)
router.register("attention", views.Attention, basename="attention")

urlpatterns = [path("schema/", SpectacularAPIView.as_view(permission_classes=[IsAuthenticated])), *router.urls]
