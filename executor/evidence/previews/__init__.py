"""Previews: the published head, served from a sandbox that holds no slot."""
