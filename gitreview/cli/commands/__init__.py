"""One module for each group in the help. `gitreview.cli.app` lists what they hold."""
