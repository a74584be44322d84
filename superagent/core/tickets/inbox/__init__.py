"""The messages that wait for a Ticket's worker, and which Ticket owns each."""
