"""The admin's pages. They only translate."""
