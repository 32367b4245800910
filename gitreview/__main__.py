from gitreview.cli.main import main

main()
