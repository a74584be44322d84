"""Lessons: allowed people's own words, kept for later workers in the same repository."""
