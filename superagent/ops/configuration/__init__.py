"""Reading, validating, changing and exporting the configuration."""
