"""Follow commented lines that changed or moved: first in their own file, then in others."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from gitreview.anchor import elsewhere, extent, matcher, verbatim
from gitreview.anchor.contents import Contents
from gitreview.anchor.diff import Diff
from gitreview.anchor.document import Document
from gitreview.anchor.likeness import Passage
from gitreview.anchor.matcher import CONFIDENT, MARGIN, MIN_SCORE, Match
from gitreview.anchor.origin import Origin, Source
from gitreview.anchor.renames import Renames
from gitreview.anchor.text import CONTEXT_LINES, is_binary
from gitreview.anchor.types import Mark

OTHER_FILE_PENALTY = 0.04
# How many places are searched back from, which bounds the work on repetitive code.
MAX_CONTENDERS = 8


class Found(NamedTuple):
    path: str
    source: Source
    span: range


class Follower:
    """Holds the work that marks share: documents, and a diff for each pair of them."""

    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.renames = Renames(contents)
        self.document = cache(Document)
        self.diff = cache(Diff)

    def follow(self, mark: Mark, origin: Origin) -> tuple[Found | None, bool]:
        """Where the lines are now, and whether other files were consulted."""
        pursuit = _Pursuit(self, mark, origin)
        return pursuit.run(), pursuit.searched


class _Pursuit:
    """The search for one mark."""

    def __init__(self, shared: Follower, mark: Mark, origin: Origin) -> None:
        self.shared = shared
        self.contents = shared.contents
        self.mark = mark
        self.origin = origin
        self.searched = False

    def run(self) -> Found | None:
        home = self._home()
        source = self._source(home) if home else None
        if home and source:
            start = verbatim.unchanged(self.origin, source) if self.searched else None
            if start is None and (source.huge or self.origin.source.huge):
                start = verbatim.in_huge_file(self.origin, source)
            if start is not None:
                return Found(home, source, range(start, start + self.origin.height))
        if self.origin.source.huge:
            return self._verbatim_elsewhere(self._shortlist(home))

        passage = extent.head(self.origin, self.shared.document(self.origin.source))
        found = self._matches(passage, home, at_home=True) if home else []
        best = self._choose(passage, found)
        if best is None or best.score < CONFIDENT:
            paths = self._shortlist(home)
            for path in paths:
                found += self._matches(passage, path, at_home=False)
            best = self._choose(passage, found)
            if best is None:
                return self._verbatim_elsewhere([p for p in paths if self._is_huge(p)])
        span = extent.full_span(self.origin, passage, best.passage)
        return Found(best.path, best.passage.document.source, span)

    def _home(self) -> str | None:
        """The mark's own file, under whatever name it has now."""
        mark = self.mark
        if self.contents.read(mark.path) is not None:
            return mark.path
        self.searched = True
        old = self.contents.blob(mark.blob) if mark.blob and self.origin.whole else None
        if old is None:
            return None
        return self.shared.renames.successor(mark.path, mark.commit, old, None)

    def _source(self, path: str) -> Source | None:
        data = self.contents.read(path)
        return None if data is None or is_binary(data) else self.contents.source(data)

    def _is_huge(self, path: str) -> bool:
        source = self._source(path)
        return source is not None and source.huge

    def _past(self, path: str) -> Source | None:
        data = self.contents.read_at(self.mark.commit, path)
        return None if data is None else self.contents.source(data)

    def _shortlist(self, home: str | None) -> list[str]:
        self.searched = True
        lines, span = self.origin.source.clipped, self.origin.span[: extent.HEAD_LINES]
        context = lines[max(0, span.start - CONTEXT_LINES) : span.start]
        context += lines[span.stop : span.stop + CONTEXT_LINES]
        others = self.shared.renames.others(self.mark.path, self.mark.commit)
        others = {path: data for path, data in others.items() if path != home}
        return elsewhere.shortlist(others, lines[span.start : span.stop], context)

    def _verbatim_elsewhere(self, paths: list[str]) -> Found | None:
        """The one other file that has gained the exact text with its neighbours."""
        origin, found = self.origin, []
        for path in paths:
            source = self._source(path)
            start = verbatim.with_context(origin, source) if source else None
            if source and start is not None and origin.is_at(source, start):
                past = self._past(path)
                if past is None or verbatim.with_context(origin, past) is None:
                    found.append(Found(path, source, range(start, start + origin.height)))
        return found[0] if len(found) == 1 else None

    def _matches(self, passage: Passage, path: str, *, at_home: bool) -> list[Match]:
        source = self._source(path)
        if source is None or source.huge:
            return []
        diff = self.shared.diff(passage.document, self.shared.document(source), same_file=at_home)
        found = matcher.matches(passage, diff, path, whole=self.origin.whole)
        if at_home:
            return found
        return [match._replace(score=match.score - OTHER_FILE_PENALTY) for match in found]

    def _choose(self, passage: Passage, found: list[Match]) -> Match | None:
        """The best match that no other old code has a better claim to, if it has no close rival."""
        best = None
        for match, _ in zip(matcher.contenders(found), range(MAX_CONTENDERS), strict=False):
            if best and match.score < best.score - MARGIN:
                break
            if self._is_claimed(passage, match):
                continue
            if best or match.score < MIN_SCORE:
                return None
            best = match
        return best

    def _is_claimed(self, passage: Passage, match: Match) -> bool:
        if match.in_place and match.path == self.mark.path:
            return False
        own = match.likeness.total
        rival = matcher.best_claim(match, passage.document, passage.span)
        if rival and rival.total > own:
            return True
        for past in self._other_pasts(match):
            rival = matcher.best_claim(match, past)
            if rival and rival.total >= own:
                return True
        return False

    def _other_pasts(self, match: Match) -> Iterator[Document]:
        if match.path != self.mark.path:
            past = self._past(match.path)
            if past and not past.huge:
                yield self.shared.document(past)
