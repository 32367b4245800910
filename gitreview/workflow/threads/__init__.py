"""Open, answer, correct and list threads."""
