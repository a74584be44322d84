"""The interfaces that the core needs from the outside, and their values. The settings name the implementations."""
