"""When auto-merge is enabled for a Ticket's pull request, and when it is withdrawn."""
