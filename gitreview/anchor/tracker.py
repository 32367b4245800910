"""Place marks in the present files. `docs/anchoring.md` describes the method."""

from functools import cached_property
from typing import TYPE_CHECKING

from gitreview.anchor import verbatim
from gitreview.anchor.contents import Contents
from gitreview.anchor.origin import Origin, from_blob, from_commit, from_excerpt
from gitreview.anchor.types import Files, Mark, Placement, State
from gitreview.model.text import is_binary

if TYPE_CHECKING:
    from gitreview.anchor.follower import Follower

VERSION = 8
"""Part of the key of cached placements: raise it whenever an answer may change."""


class Tracker:
    """Follows marks into one state of the files, sharing work between them."""

    def __init__(self, files: Files) -> None:
        self._contents = Contents(files)

    def locate(self, mark: Mark) -> Placement:
        if mark.lines is None:
            if self._contents.size(mark.path) is not None:
                return Placement("exact", mark.path, None)
            path = self._follower.renames.of_mark(mark)
            return Placement("moved" if path else "outdated", path or mark.path, None, True)

        data, origin = self._contents.read(mark.path), self._origin(mark, mark.lines)
        if data is not None and not is_binary(data):
            start = verbatim.unchanged(origin, self._contents.source(data))
            if start is not None:
                span = range(start, start + origin.height)
                return _placed(mark, mark.path, span, same_text=True, searched=False)

        found, searched = self._follower.follow(mark, origin)
        if found is None:
            renamed = self._follower.renames.of_mark(mark) if data is None else None
            return Placement("outdated", renamed or mark.path, mark.lines, searched)
        same_text = len(found.span) == origin.height and origin.is_at(found.source, found.span[0])
        return _placed(mark, found.path, found.span, same_text=same_text, searched=searched)

    def _origin(self, mark: Mark, lines: tuple[int, int]) -> Origin:
        contents = self._contents
        old = contents.blob(mark.blob) if mark.blob else None
        if old is not None and (origin := from_blob(contents.source(old), lines, mark.excerpt)):
            return origin
        excerpt = from_excerpt(lines, mark.excerpt)
        old = contents.read_at(mark.commit, mark.path) if mark.commit else None
        return (None if old is None else from_commit(contents.source(old), excerpt)) or excerpt

    @cached_property
    def _follower(self) -> "Follower":
        # Importing rapidfuzz takes longer than placing dozens of unchanged marks.
        from gitreview.anchor.follower import Follower

        return Follower(self._contents)


def _placed(mark: Mark, path: str, span: range, *, same_text: bool, searched: bool) -> Placement:
    state: State = "edited"
    if same_text:
        stayed = path == mark.path and mark.lines is not None and mark.lines[0] == span.start + 1
        state = "exact" if stayed else "moved"
    return Placement(state, path, (span.start + 1, span.stop), searched)
