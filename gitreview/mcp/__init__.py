"""The review loop as tools of the Model Context Protocol."""
