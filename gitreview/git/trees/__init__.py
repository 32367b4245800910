"""Make, compare and merge trees."""
