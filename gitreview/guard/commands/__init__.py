"""What each of git's commands would do, and the verdict on that."""
