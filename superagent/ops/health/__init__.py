"""What is wrong with the system, and what needs a person."""
