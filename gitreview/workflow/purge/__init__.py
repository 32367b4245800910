"""Erase text for good."""
