"""What the agent may say, to whom, and in which words."""
