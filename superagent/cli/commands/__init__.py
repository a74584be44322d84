"""The commands that do one thing and exit."""
