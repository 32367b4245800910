"""What `git review web` needs beyond a page and the commands."""
