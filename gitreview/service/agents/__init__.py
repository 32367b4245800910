"""Set gitreview up in the files of a coding agent."""
