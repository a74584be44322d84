"""Django's commands that the panel replaces."""
