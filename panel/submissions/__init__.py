"""What becomes of a form that is sent twice, or after its session has ended."""
