"""What a worker's model is shown: the briefing, the stored history and the host's messages."""
