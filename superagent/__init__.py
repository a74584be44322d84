"""Superagent: a self-hosted coding agent for teams."""
