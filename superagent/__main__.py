"""`python -m superagent`, with which `serve` starts its roles."""

from superagent.cli.main import main

main()
