"""The `django-github-app` package at its quickest: its synchronous view, and one handler that does nothing."""
