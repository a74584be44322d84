"""A webhook's way from its signature to the core."""
