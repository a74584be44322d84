"""Tickets and their Mandates: authorized work, from the accept to its end."""
