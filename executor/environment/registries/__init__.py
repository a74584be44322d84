"""Download-only access to package registries, whose credentials stay on the host."""
