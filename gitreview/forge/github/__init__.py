"""GitHub: its hosts, tokens, calls and wire types."""
