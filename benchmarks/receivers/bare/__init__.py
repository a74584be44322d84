"""The least that a receiver can do: it verifies the signature and commits one small row. It parses nothing."""
