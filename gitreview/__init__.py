"""Code review that lives in the git repository."""

__version__ = "0.1.0"
