"""A SQLite cache that finds events. The notes are the truth, and can always refill it."""
