"""Keeping a project's own releases from a rehearsal, since a later one holds the real fix."""
