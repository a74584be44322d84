"""Trying an installation's settings for real, for `doctor`, the checklist and the admin's Test buttons."""
