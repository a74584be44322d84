"""Rehearsals: a worker tries a repository's past fixes, and each fix's own tests judge it. No Ticket is made."""
