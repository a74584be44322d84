from superagent.cli.main import main

main()
