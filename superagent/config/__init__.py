"""Stored settings, encrypted secrets and redaction."""
