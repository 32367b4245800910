"""Ask for a review, find what waits, get its code and merge it."""
