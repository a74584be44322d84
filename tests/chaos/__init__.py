"""The chaos run: real processes under faults. `scripts/chaos` starts it; see docs/reference/performance.md."""
