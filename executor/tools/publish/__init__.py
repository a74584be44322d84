"""The tool `publish`: taking a worker's commits, having them checked, and telling it what came of them."""
