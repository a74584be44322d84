"""A Ticket from its accept to its end: what wakes, resumes, blocks and ends it."""
