"""Follow commented lines that changed or moved: first in their own file, then in others."""

from functools import cache
from typing import NamedTuple

from gitreview.anchor import candidates, elsewhere, extent, rivals, verbatim
from gitreview.anchor.contents import Contents
from gitreview.anchor.diff import Diff, ExcerptDiff
from gitreview.anchor.document import Document, overlap
from gitreview.anchor.evidence import ExcerptMatcher
from gitreview.anchor.likeness import Passage, content, keeps_scope
from gitreview.anchor.matcher import REWRITE_CONTENT, Match, Matcher
from gitreview.anchor.origin import Origin, Source
from gitreview.anchor.renames import Renames
from gitreview.anchor.scoring import FileMatcher
from gitreview.anchor.types import Mark
from gitreview.model.text import CONTEXT_LINES, is_binary

# From this score on, other files are not searched for something better.
CONFIDENT = 0.8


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
        self.home: Matcher | None = None
        """What is known of the old place in the mark's own file."""

    def run(self) -> Found | None:
        home = self._home()
        source = self._source(home) if home else None
        if home and source:
            renamed = home != self.mark.path
            start = verbatim.unchanged(self.origin, source) if renamed else None
            if start is None and (source.huge or self.origin.source.huge):
                start = verbatim.in_huge_file(self.origin, source)
            if start is not None:
                return Found(home, source, range(start, start + self.origin.height))
        if self.origin.source.huge:
            return self._verbatim_elsewhere(self._shortlist(home))

        passage = extent.head(self.origin, self.shared.document(self.origin.source))
        found = self._matches(passage, home, at_home=True) if home else []
        best = self._choose(passage, found)
        if best is None or not (best.in_place or best.score >= CONFIDENT):
            paths = self._shortlist(home)
            for path in paths:
                found += self._matches(passage, path, at_home=False)
            best = self._choose(passage, found)
            if best is None:
                return self._verbatim_elsewhere([p for p in paths if self._is_huge(p)])
        span = extent.full_span(self.origin, passage, best)
        return Found(best.path, best.passage.document.source, span)

    def _home(self) -> str | None:
        """The mark's own file, under whatever name it has now."""
        mark = self.mark
        if self.contents.read(mark.path) is not None:
            return mark.path
        self.searched = True
        return self.shared.renames.of_mark(mark) if self.origin.whole else None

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
        text, mark, renames = lines[span.start : span.stop], self.mark, self.shared.renames
        others = renames.others(mark.path, mark.commit, len(renames.old_file(mark) or b""))
        rest = {p: n for p, n in renames.sizes(mark.path, mark.commit).items() if p not in others}
        large = elsewhere.large_holders(rest, self.contents.pieces, text, context)
        others = others | elsewhere.within_budget((p, self.contents.read(p)) for p in large)
        others.pop(home or "", None)
        return elsewhere.shortlist(others, text, context)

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
        old, new = passage.document, self.shared.document(source)
        hits = candidates.search(passage, new)
        # Unless it is the old file under a new name, another file must hold much the same text.
        alike = (content(passage, Passage(new, span)) >= REWRITE_CONTENT for span in hits)
        if self.home and not any(alike):
            return []
        matcher: Matcher
        if self.origin.whole:
            matcher = FileMatcher(passage, self.shared.diff(old, new, same_file=at_home), path)
        else:
            diff = ExcerptDiff(self.origin, old, new, same_file=at_home)
            line = self.origin.offset + passage.span.start
            matcher = ExcerptMatcher(passage, diff, path, line, self.mark.landmarks, self.home)
        if at_home:
            self.home = matcher
        return matcher.matches(hits)

    def _choose(self, passage: Passage, found: list[Match]) -> Match | None:
        return rivals.winner(found, lambda match: self._is_claimed(passage, match))

    def _is_claimed(self, passage: Passage, match: Match) -> bool:
        """Whether a match is better explained as other code that was there before."""
        whole, own, at_home = self.origin.whole, match.likeness.total, match.diff.same_file
        # The alignment has already weighed the claims of the lines around.
        linked = self.home and overlap(match.passage.span, self.home.linked)
        if whole and not (at_home and (match.in_place or linked)):
            if rivals.best_claim(match, passage.document, match.joined or passage.span) > own:
                return True
            if self.home and rivals.is_copy(self.home, match):
                return True
        confident = match.in_place or match.score >= CONFIDENT
        if at_home and (whole or (confident and keeps_scope(passage, match.passage))):
            return False
        claim = self._claim_in_commit(match)
        return claim > 0 and claim >= own

    def _claim_in_commit(self, match: Match) -> float:
        """How well code that the match's file held at the time explains the match."""
        if self.mark.commit is None:
            return 0
        self.searched = True
        past = self._past(match.path)
        if past is None or past.huge:
            return 0
        besides = range(0)
        if match.path == self.mark.path:
            start = verbatim.with_context(self.origin, past)
            if start is None:
                return 0
            besides = range(start, start + self.origin.height)
        return rivals.best_claim(match, self.shared.document(past), besides)
