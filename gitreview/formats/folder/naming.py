"""Which review a log is of, and which log a review has."""

from gitreview.formats.folder import layout
from gitreview.formats.folder.layout import Folder
from gitreview.model import limits
from gitreview.model.state import ReviewState
from gitreview.store import queries
from gitreview.workflow.core import active
from gitreview.workflow.core.context import Context


class Names:
    def __init__(self, ctx: Context, folder: Folder) -> None:
        self._ctx = ctx
        self.summaries = queries.summaries(ctx.store)
        known = {s.name for s in self.summaries} | {active.of_checkout(ctx).name}
        distinct = {layout.distinct_stem_of(name): name for name in known}
        self.logs = {
            stem: distinct.get(stem) or layout.name_of(stem)[: limits.NAME_CHARS]
            for stem in folder.stems()
        }
        """The name that each log stands for."""
        self._reviews: dict[str, ReviewState | None] = {}

    def review_of(self, stem: str) -> ReviewState | None:
        """A log stays with its review when that is renamed."""
        if (name := self.logs[stem]) not in self._reviews:
            once = queries.candidates(self._ctx.store, "name", [name])
            renamed = (active.find(self._ctx, id) for id in sorted(once))
            self._reviews[name] = active.find(self._ctx, name) or next(filter(None, renamed), None)
        return self._reviews[name]

    def stem_of(self, review: ReviewState) -> str:
        """The review's log, which is noted here if it is a new one."""
        named = [stem for stem, name in self.logs.items() if name == review.name]
        earlier = (s for s in self.logs if (found := self.review_of(s)) and found.id == review.id)
        if (stem := named[0] if named else next(earlier, None)) is None:
            stem = layout.stem_of(review.name)
            if stem.casefold() in map(str.casefold, self.logs):
                stem = layout.distinct_stem_of(review.name)
            self.logs[stem] = review.name
        return stem
