"""The worker's tools. They know nothing of who calls them, so any Executor can offer the same ones."""
