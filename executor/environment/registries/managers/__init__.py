"""What the executor's own package managers use as their registries. One module reads each one's settings."""
