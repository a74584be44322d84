"""This package runs whole installations as real processes."""
