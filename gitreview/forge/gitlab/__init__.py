"""GitLab, whose merge requests are pull requests to the rest of the program."""
