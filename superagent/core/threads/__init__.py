"""Sources, Threads and Triggers: what came in."""
