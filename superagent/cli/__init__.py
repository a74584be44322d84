"""The commands. Each imports what it needs when it runs, so that no process loads another role's libraries."""
