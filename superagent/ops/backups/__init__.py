"""All stored state in one file that is the same for both databases."""
