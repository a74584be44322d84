"""Showing whether a bot's settings work."""
