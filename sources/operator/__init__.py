"""The operators, in the API and the panel. What they write is an ordinary explicit Trigger."""
