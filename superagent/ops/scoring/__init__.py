"""Scoring the model that judges, on the starter set."""
