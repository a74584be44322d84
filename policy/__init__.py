"""Who may start work: the Policy, its versions, and the pure functions that apply it."""
