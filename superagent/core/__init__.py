"""The domain. Each state change is one operation, in one short transaction with no network call inside.

Locks are taken in one order: Threads, then Tickets, then work, each in id order.
"""
