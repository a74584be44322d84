"""Reading and answering a chat."""
