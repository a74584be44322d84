"""Python projects, by uv, Poetry or pip."""
