"""An event's way from its verification to the core."""
