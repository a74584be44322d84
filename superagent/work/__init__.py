"""The one table of pending work. The database owns it; Redis only wakes whoever will do it."""
