"""This package holds the rows, forms and browser with which tests use the panel."""
