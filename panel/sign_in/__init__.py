"""Signing in with an account at GitHub or at an OpenID Connect provider."""
