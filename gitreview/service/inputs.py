"""The files that a user hands to a command. Import this late: most commands read none."""

from gitreview.inputs.batches import read_comments, read_replies
from gitreview.inputs.text import read_text

__all__ = ["read_comments", "read_replies", "read_text"]
