"""Read the text and JSON files that users hand in."""
