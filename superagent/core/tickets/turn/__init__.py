"""The operations that the executor may perform on a Ticket during a turn."""
