"""Tie a thread to a commit's message, and find that commit again after a rebase."""

import hashlib
from collections import Counter
from contextlib import suppress
from functools import cached_property

from msgspec.structs import replace

from gitreview.checkout import series
from gitreview.checkout.base import base_of
from gitreview.git.branches import likeness
from gitreview.model import views
from gitreview.model.errors import NotFound
from gitreview.model.events import CommitMark
from gitreview.model.state import ReviewState
from gitreview.model.text import SNAPSHOT_CHARS
from gitreview.store.store import Store

# Work on the default branch has no fork to end at.
_RECENT = 50


class Messages:
    """A review's commits as they are now. Git is asked once, however many threads there are."""

    def __init__(self, store: Store, review: ReviewState, head: str | None) -> None:
        self._store = store
        self._repo, self._review, self._head = store.repo, review, head
        self._patches: dict[str, str | None] = {}

    @cached_property
    def _commits(self) -> dict[str, views.Commit]:
        with suppress(NotFound):
            base = base_of(self._store, self._review, self._head)
            if base.forked and base.commit != self._head:
                return {c.id: c for c in series.between(self._repo, base.commit, self._head)}
        return {c.id: c for c in series.between(self._repo, None, self._head, _RECENT)}

    def mark(self, id: str) -> CommitMark:
        commit, traits = series.one(self._repo, id), list[str]()
        if id in self._commits:
            # A subject such as "wip", or a second in which a script made many, tells nothing.
            counts = Counter(trait for other in self._commits.values() for trait in _traits(other))
            traits = [trait for trait in _traits(commit) if counts[trait] == 1]
            traits += filter(None, [self._patch(id)])
        return CommitMark(id, commit.message[:SNAPSHOT_CHARS], tuple(traits))

    def placed(self, view: views.Thread, mark: CommitMark) -> views.Thread:
        """The message stands where another thread has its code."""
        now = self._find(mark)
        message = now.message[:SNAPSHOT_CHARS] if now else None
        place = "exact" if now and now.id == mark.id else "moved"
        return replace(
            view,
            commit=now.id if now else mark.id,
            subject=now.subject if now else mark.message.partition("\n")[0],
            anchor=place if message == mark.message else "edited" if now else "outdated",
            original=views.Version(None, None, None, mark.id, mark.message),
            snapshot=mark.message,
            code=message,
            code_changed=message != mark.message,
        )

    def _find(self, mark: CommitMark) -> views.Commit | None:
        """The commit itself if it is still in the history, else the one that is most like it."""
        if mark.id in self._commits:
            return self._commits[mark.id]
        is_here = self._repo.objects.is_commit(mark.id)
        if is_here and self._head and self._repo.is_ancestor(mark.id, self._head):
            return series.one(self._repo, mark.id)
        wanted = set(mark.traits)
        scores = {id: len(wanted & set(_traits(commit))) for id, commit in self._commits.items()}
        if len(best := _best(scores)) != 1 and wanted:
            rivals = best or scores
            best = _best({id: self._patch(id) in wanted for id in rivals})
        if len(best) == 1:
            return self._commits[best[0]]
        # One that was never part of the review has not left it.
        return series.one(self._repo, mark.id) if is_here and not wanted else None

    def _patch(self, id: str) -> str | None:
        if id not in self._patches:
            self._patches |= dict.fromkeys(self._commits)
            found = likeness.patch_ids(self._repo, self._commits)
            self._patches |= {commit: f"patch:{patch}" for commit, patch in found.items()}
        return self._patches[id]


def _traits(commit: views.Commit) -> list[str]:
    facts = {"subject": commit.subject, "authored": f"{commit.email} {commit.created_at}"}
    return [f"{k}:{hashlib.sha256(text.encode()).hexdigest()[:16]}" for k, text in facts.items()]


def _best(scores: dict[str, int]) -> list[str]:
    top = max(scores.values(), default=0)
    return [id for id, score in scores.items() if top and score == top]
