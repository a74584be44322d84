"""Django's SQLite backend, with one correction."""
