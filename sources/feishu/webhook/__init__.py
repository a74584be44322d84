"""Verifying Feishu's events, translating them and handing them to intake."""
