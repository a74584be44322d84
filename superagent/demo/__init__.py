"""`superagent demo`: the real stack against local stand-ins."""
