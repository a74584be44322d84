"""Choosing, launching and running an outside agent's program."""
