"""An outside agent as the Executor, driven over the Agent Client Protocol.

`programs`, and what it imports, work without the `acp` extra.
"""
