"""Verifying GitHub's webhooks, translating them and handing them to intake."""
