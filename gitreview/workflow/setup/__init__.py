"""Set a clone up to share reviews, and check that set-up."""
