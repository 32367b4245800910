"""The only code that talks to git: pygit2 for objects, the git program for the rest."""
