"""Making the client of each provider that has a name."""
