"""git on the host. It runs only in the host's own repositories, never in a clone that a worker controls."""
