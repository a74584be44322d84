"""This package holds the projects and registries with which tests set up a worker's environment."""
