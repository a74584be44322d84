"""The processes of a running installation, and the supervisor that `serve` runs them under."""
