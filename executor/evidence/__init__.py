"""What the host itself finds out about a commit: its verification, its proof and its screens, and its preview."""
