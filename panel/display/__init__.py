"""Stored rows, made ready for a template. Each loader runs a fixed number of queries."""
