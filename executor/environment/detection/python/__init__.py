"""Detecting Python projects that use uv, Poetry or pip."""
