"""Running an installation: its configuration file, its health, and what needs a person."""
