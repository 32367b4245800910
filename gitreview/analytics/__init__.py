"""The review history: a SQLite mirror of the notes, and the questions that it answers."""
