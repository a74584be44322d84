"""Submodules: the host fetches those that may be shown, and hands the sandbox their pinned commits."""
