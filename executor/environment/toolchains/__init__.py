"""Finding the machine's toolchains, and deciding which of their folders a sandbox sees."""
