"""How good the agent's judgement is, and what its work costs people. Nothing here starts work."""
