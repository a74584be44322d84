"""Reading and answering an issue or a pull request."""
