"""One sandbox per turn. It runs every command and file operation of the worker, and holds no secret."""
