"""Views as lines of text."""
