"""A repository as a place of work: pull requests, CI, auto-merge and history."""
