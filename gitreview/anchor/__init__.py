"""Where commented code is now. Pure: text in, position out."""
