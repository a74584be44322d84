"""Working out a repository's set-up from its manifests and lock files. Nothing of the repository is run."""
