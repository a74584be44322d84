"""The view of `django-github-app`, and a handler that does nothing."""

from types import SimpleNamespace

from django.urls import path
from django_github_app import views
from django_github_app.routing import GitHubRouter

# The view sleeps for a second before it calls a handler. With that left in, there would be nothing to compare.
views.time = SimpleNamespace(sleep=lambda seconds: None)

router = GitHubRouter()


@router.event("issue_comment", action="created")
def commented(event: object, api: object) -> None:
    pass


urlpatterns = [path("webhooks/github/main/", views.SyncWebhookView.as_view())]
