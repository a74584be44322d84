"""Connecting a repository, and showing that the connection works."""
