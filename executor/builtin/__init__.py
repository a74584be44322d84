"""The built-in worker: a loop over pydantic-ai's models."""
