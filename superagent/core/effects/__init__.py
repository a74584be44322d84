"""The ordered outbox: every outward action is stored first, and done after its transaction commits."""
