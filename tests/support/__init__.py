"""This package holds what tests share: factories, servers and scripted models. No test module imports another."""
