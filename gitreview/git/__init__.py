"""The only code that talks to git, through pygit2 and the git program."""
