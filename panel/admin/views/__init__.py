"""The admin's pages. They only translate requests into operations."""
