"""Calling a model: providers, prices, retries, and what fits into a request."""
