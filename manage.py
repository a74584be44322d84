#!/usr/bin/env python3
"""Runs every `superagent` command, and Django's own."""

from superagent.cli.main import main

if __name__ == "__main__":
    main()
