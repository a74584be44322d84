"""What a worker finds in its sandbox: the project's dependencies, toolchains, registries and instructions."""
