"""Layers keep what set-up made for one commit, and each Ticket gets a view of one."""
