"""Start and end reviews, and keep them with their work."""
