"""Bounds on all of a sandbox's processes together. The host keeps them by sampling, so they need no cgroup."""
