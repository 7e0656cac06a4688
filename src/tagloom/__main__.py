from tagloom.cli.main import main

main()
