"""What does the work: models, the worker and its tools, the sandbox, and git on the host."""
