"""Replacing the secret key, and going on without one that is lost."""
