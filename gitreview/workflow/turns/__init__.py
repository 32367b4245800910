"""Whose turn it is: waiting, claims and what an agent is told."""
