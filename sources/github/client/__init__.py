"""Calling GitHub's API: credentials, rate limits, conditional reads and failures."""
