"""What the core needs from the outside, and the values that cross. Implementations are named in the settings."""
