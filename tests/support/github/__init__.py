"""This package holds what the tests of the GitHub Source share."""
