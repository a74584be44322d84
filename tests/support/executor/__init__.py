"""This package holds the workers, agents and scripted turns with which tests drive an Executor."""
