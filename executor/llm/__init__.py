"""Calling a model: providers, prices, limits, failures, and what fits into a request."""
