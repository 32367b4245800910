"""Work out what the caller has to send to a pull request, and nothing else."""

from collections.abc import Collection
from typing import NamedTuple

from gitreview.forge import receipts, wording
from gitreview.forge.bridge import Bridge
from gitreview.forge.results import Item, Kind
from gitreview.forge.snapshot import Comment, Thread
from gitreview.model.errors import Refused
from gitreview.model.events import Author, Entry, Outcome, Submit, bare_outcome, thread_of
from gitreview.model.ids import derived_id
from gitreview.model.state import CommentState, ThreadState


class Post(NamedTuple):
    thread: ThreadState
    comment: CommentState

    def text(self, on_its_lines: bool = True) -> str:
        """A first comment that the forge cannot show on its lines says which they are."""
        anchor, is_first = self.thread.anchor, self.comment is self.thread.comments[0]
        is_displaced = not on_its_lines and is_first and anchor and anchor.lines
        return wording.of_comment(self.comment, anchor if is_displaced else None)

    def item(self, kind: Kind) -> Item:
        return Item(kind, self.comment.id, self.thread.id, _file(self.thread), self.text())


class Batch(NamedTuple):
    """What goes as one review on the forge: a round, or the threads that were named."""

    id: str
    round: Submit | None
    openings: list[Post]
    replies: list[Post]
    was_dropped: bool = False
    """The forge took these threads on their lines once, and lost them on submitting."""

    def items(self) -> list[Item]:
        own = [post.item("thread") for post in self.openings]
        own += (post.item("reply") for post in self.replies)
        if round := self.round:
            text = wording.signed(round.body, round.author)
            return [Item("review", self.id, None, None, text, round.verdict), *own]
        return own


class Change(NamedTuple):
    """An edit, a deletion or a change of status."""

    item: Item
    comment: Comment | None = None
    local: CommentState | None = None


class Outbox:
    """Worked out afresh from each pull, so whatever reached the forge meanwhile drops out."""

    def __init__(self, bridge: Bridge, named: Collection[str]) -> None:
        self._ledger = ledger = bridge.ledger
        self._me = bridge.ctx.author
        self.remote = {ledger.id_of(t): t for t in bridge.snapshot.threads if t.public_comments}
        self._threads = [thread for thread in ledger.review.threads if not thread.private]
        posts = [post for thread in self._threads for post in self._unsent_in(thread)]
        held = {
            p.comment.id: p
            for p in posts
            if p.thread.id not in named and self._was_said_before_sending(p)
        }
        self._unsent = {post.comment.id: post for post in posts if post.comment.id not in held}
        self.batches = self._batches(named)
        batched = {
            p.comment.id for batch in self.batches for p in (*batch.openings, *batch.replies)
        }
        opened = {post.thread.id for batch in self.batches for post in batch.openings}
        rest = [post for id, post in self._unsent.items() if id not in batched]
        self.replies = [p for p in rest if p.thread.id in self.remote or p.thread.id in opened]
        self.answers = [p for p in rest if self._is_threadless(p.thread)]
        self.corrections = self._corrections()
        changes = self._resolutions(opened)
        self.resolutions = [change for change in changes if bridge.forge.can_send(change.item.kind)]
        self.beyond_forge = [each.item for each in changes if each not in self.resolutions]
        """The changes of status that stay here, as the forge has no call for them."""
        self.kept_local = [
            thread.id
            for thread in self._threads
            if thread.comments[0].id in self._unsent
            and thread.id not in opened
            and not thread.resolved
        ]
        self.kept_local += {post.thread.id for post in held.values() if not post.thread.resolved}

    def posts(self) -> list[Post]:
        batched = (post for batch in self.batches for post in (*batch.openings, *batch.replies))
        return [*batched, *self.replies, *self.answers]

    def items(self) -> list[Item]:
        return [
            *(item for batch in self.batches for item in batch.items()),
            *(post.item("reply") for post in self.replies),
            *(post.item("answer") for post in self.answers),
            *(change.item for change in (*self.corrections, *self.resolutions)),
        ]

    def _is_mine(self, author: Author | None) -> bool:
        """The caller's, or any agent's of theirs."""
        return author is not None and author.person == self._me.person

    def _unsent_in(self, thread: ThreadState) -> list[Post]:
        latest = self._ledger.outcomes.get(thread.id)
        comments = [
            comment
            for comment in thread.comments
            # An outcome that was replaced before it went would contradict its successor.
            if not isinstance(comment.entry.event, Outcome) or comment.entry.event == latest
        ]
        if latest and latest.comment and not latest.body and not self._is_withdrawn(thread, latest):
            text = bare_outcome(latest.outcome)
            comments.append(CommentState(latest.comment, Entry("", latest), text))
        return [
            Post(thread, comment)
            for comment in comments
            if self._is_mine(comment.author)
            and not comment.private
            and comment.remote is None
            and comment.id not in self._ledger.deliveries
        ]

    def _is_withdrawn(self, thread: ThreadState, outcome: Outcome) -> bool:
        """Whether an outcome lapsed by a reopening or by the caller's word, not another's reply."""
        later = (c for c in thread.comments if c.entry.event.clock > outcome.clock)
        return thread.outcome is None and (
            self._ledger.was_reopened_after(thread.id, outcome.clock)
            or any(self._is_mine(comment.author) for comment in later)
        )

    def _was_said_before_sending(self, post: Post) -> bool:
        """What was said before someone else took the thread to the forge was not said for it."""
        taken, event = (
            self._ledger.first_sent.get(post.thread.opening.comment),
            post.comment.entry.event,
        )
        return (
            taken is not None
            and not self._is_mine(taken.author)
            # A reply to the imported copy names the thread otherwise, and is for the forge.
            and thread_of(event) == post.thread.id
            and event.clock <= taken.clock
        )

    def _batches(self, named: Collection[str]) -> list[Batch]:
        review = self._ledger.review
        batches = []
        for state in review.rounds:
            round = state.event
            is_for_pull = round.review == review.pull_review and not state.private
            if not (is_for_pull and self._is_mine(round.author)):
                continue
            posts = [self._unsent[id] for id in round.comments if id in self._unsent]
            openings = [post for post in posts if post.comment is post.thread.comments[0]]
            replies = [post for post in posts if post.thread.id in self.remote]
            if state.remote is None:
                if openings or replies or round.body or round.verdict != "comment":
                    batches.append(Batch(round.round, round, openings, replies))
            elif openings:
                id = derived_id("s", "again", round.round)
                batches.append(Batch(id, None, openings, [], was_dropped=True))
        taken = {post.thread.id for batch in batches for post in batch.openings}
        if openings := [post for id in named if id not in taken and (post := self._opening(id))]:
            id = derived_id("s", *(post.comment.id for post in openings))
            batches.append(Batch(id, None, openings, []))
        return batches

    def _opening(self, id: str) -> Post | None:
        thread = self._ledger.threads.get(id)
        if thread is None or thread.private or thread.review not in self._ledger.review.ids:
            raise Refused(
                "not_sendable",
                f"thread {id} is private, or in another review than the pull request's",
                f"A private one is shared by `git review publish {id}`.",
            )
        first = thread.comments[0]
        if id in self.remote or first.remote is not None:
            return None
        if first.id not in self._unsent:
            raise Refused(
                "not_yours",
                f"thread {id} was opened by {first.author.name}",
                "Ask them to send it.",
            )
        return self._unsent[first.id]

    def _corrections(self) -> list[Change]:
        """Edits and deletions of what the caller's account wrote on the forge."""
        ledger, changes = self._ledger, []
        for id, thread in self.remote.items():
            for remote in thread.public_comments:
                known = ledger.known.get((remote.key, False))
                if known is None or not remote.is_mine:
                    continue
                deletion = ledger.deleted.get((known.comment, False))
                if deletion and deletion.origin is None and self._is_mine(deletion.author):
                    text = wording.unmarked(remote.body)
                    changes.append(
                        Change(Item("delete", known.comment, id, thread.path or None, text), remote)
                    )
                elif (found := ledger.comments.get(known.comment)) and self._is_mine(
                    found[1].editor
                ):
                    changes += self._edit(Post(*found), thread, remote)
        return changes

    def _edit(self, post: Post, thread: Thread, remote: Comment) -> list[Change]:
        text = post.text(on_its_lines=not thread.is_on_file)
        sent = self._ledger.deliveries.get(post.comment.id)
        # The forge may tidy a text, so what was sent is remembered and not only compared.
        is_current = sent is not None and sent.remote.version >= remote.version
        digest = sent.fact("digest") if sent and is_current else None
        if text == wording.unmarked(remote.body) or digest == receipts.digest(post.comment.body):
            return []
        item = Item("edit", post.comment.id, post.thread.id, thread.path or None, text)
        return [Change(item, remote, post.comment)]

    def _resolutions(self, opened: Collection[str]) -> list[Change]:
        """A pull has just recorded the forge's own changes, so what differs was changed here."""
        return [
            Change(Item("resolve" if t.resolved else "unresolve", t.id, t.id, _file(t), ""))
            for t in self._threads
            if (t.id in self.remote or t.id in opened)
            and t.resolved != (t.id in self.remote and self.remote[t.id].is_resolved)
            and self._is_mine(self._ledger.decider(t))
        ]

    def _is_threadless(self, thread: ThreadState) -> bool:
        """It is on this forge, but inside a review's body or a conversation comment."""
        remote = thread.comments[0].remote
        return bool(
            remote and self._ledger.is_ours(remote) and not remote.id.startswith("comment/")
        )


def _file(thread: ThreadState) -> str | None:
    return thread.anchor.path if thread.anchor else None
