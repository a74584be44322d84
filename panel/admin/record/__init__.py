"""The audit record in words: what is stored as codes, paths and keys, as a person would say it."""
