"""The user's git settings that front ends obey, inside a repository or outside one."""

from gitreview.git.preferences import editor, pager, wants_colour

__all__ = ["editor", "pager", "wants_colour"]
