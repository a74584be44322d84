"""Doing a rehearsal: finding past fixes, proving them, running a worker on each and judging its commit."""
