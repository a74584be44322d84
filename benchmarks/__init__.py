"""Speed and memory, each beside its baseline in the same run. `scripts/bench` runs them."""
