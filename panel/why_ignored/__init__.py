"""What became of a message, in plain words and with the setting that would change it."""
