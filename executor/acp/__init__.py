"""An outside agent as the Executor, over the Agent Client Protocol. `program` and `failures` need no `acp` extra."""
