"""Evals: the gate, then a model, on the Triggers that wait in one Thread."""
