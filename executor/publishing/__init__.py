"""Getting a worker's commits from its bundle to the repository: where they go, what goes, and the push."""
