"""The chaos run: real processes under faults. `scripts/chaos` starts it, and docs/performance.md describes it."""
