"""The files as one tracker sees them, each read and split once."""

from functools import cache

from gitreview.anchor.origin import Source
from gitreview.anchor.types import Files


class Contents:
    """`Files` with its answers remembered, since each may cost a git call."""

    def __init__(self, files: Files) -> None:
        self.read = cache(files.read)
        self.size = cache(files.size)
        self.pieces = files.pieces
        self.blob = cache(files.blob)
        self.read_at = cache(files.read_at)
        self.changed_since = cache(files.changed_since)
        # Keyed by content, so a file that has not changed is the very same object as its blob.
        self.source = cache(Source.from_bytes)
