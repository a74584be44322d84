"""A Ticket's clone and sandbox during a turn, from choosing its base to handing its commits over."""
