"""The stand-in's real git repositories, and how they are served and protected."""
