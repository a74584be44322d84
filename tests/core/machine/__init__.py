"""A seeded state machine over the core's operations. `test_machine.py` says how to run it for longer."""
