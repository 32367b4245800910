"""Send an outbox, each thing exactly once.

After a write whose fate is unknown nothing more is sent until a pull has looked for its marker.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from gitreview.forge import reviewing, wording
from gitreview.forge.bridge import Bridge
from gitreview.forge.outbox import Batch, Change, Outbox, Post
from gitreview.forge.protocol import OwnDraft, Rejected, Uncertain
from gitreview.forge.receipts import as_shown, digest
from gitreview.forge.results import Item
from gitreview.forge.snapshot import Review

_ATTEMPTS = 3
_SETTLE_SECONDS = 1.0

Step = tuple[list[Item], Callable[[], None]]


class Blocked(Exception):
    """A step cannot be taken, for the reason given."""


def let_reads_catch_up() -> None:
    """They may lag behind a write that was applied."""
    time.sleep(_SETTLE_SECONDS)


def _key(item: Item) -> tuple[str, str]:
    # A reply turns out to be an answer if its thread could only go in a review's body.
    return ("reply" if item.kind == "answer" else item.kind), item.id


class Sender:
    def __init__(self, bridge: Bridge, named: Collection[str], approved: Sequence[Item]) -> None:
        self._bridge = bridge
        self._named = named
        self._approved = {_key(item): item for item in approved}
        self._done: set[tuple[str, str]] = set()
        self._reasons: dict[tuple[str, str], str] = {}
        self._discarded: set[str] = set()
        self._tries: Counter[tuple[tuple[str, str], ...]] = Counter()

    def run(self) -> tuple[list[Item], list[Item]]:
        """What was sent, and what is left. A failure that stops everything is raised."""
        while self._send_ready():
            self._bridge.pull()
        outbox = Outbox(self._bridge, self._named)
        unsent = {_key(item) for item in outbox.items()} - self._done
        for key, item in self._approved.items():
            if item.kind == "thread" and item.id not in self._bridge.ledger.deliveries:
                unsent.add(key)
        sent = [
            item
            for key, item in self._approved.items()
            # A thread that could only go in a review's text has no status there.
            if key not in unsent and (item.kind != "resolve" or item.id in outbox.remote)
        ]
        unseen = f"{self._bridge.forge.name} does not show it, or its thread"
        left = [
            replace(item, reason=self._reasons.get(key, unseen))
            for key, item in self._approved.items()
            if key in unsent
        ]
        return sent, left

    def _is_due(self, item: Item) -> bool:
        key = _key(item)
        return key in self._approved and key not in self._done and key not in self._reasons

    def _send_ready(self) -> bool:
        """Take the steps that are ready. True if the forge may have changed."""
        wrote = False
        for items, step in self._steps(Outbox(self._bridge, self._named)):
            keys = [_key(item) for item in items]
            self._bridge.notify(f"Sending {len(self._done) + 1} of {len(self._approved)}")
            try:
                step()
            except (Blocked, Rejected) as error:
                self._reasons |= dict.fromkeys(keys, str(error))
                wrote |= isinstance(error, Rejected)
            except Uncertain as error:
                self._tries[*keys] += 1
                # A review takes up to two writes for each of its parts.
                if self._tries[*keys] >= _ATTEMPTS + 2 * (len(keys) - 1):
                    self._reasons |= dict.fromkeys(keys, str(error))
                let_reads_catch_up()
                return True
            else:
                self._done.update(keys)
                wrote = True
            if wrote and items[0].kind in ("review", "thread"):
                return True  # The steps after a review need to see what it left.
        return wrote

    def _steps(self, outbox: Outbox) -> Iterator[Step]:
        for batch in outbox.batches:
            if all(map(self._is_due, batch.items())):
                yield batch.items(), partial(self._review, outbox, batch)
        for post in outbox.replies:
            if post.thread.id in outbox.remote and self._is_due(item := post.item("reply")):
                yield [item], partial(self._reply, outbox, post)
        by_author: dict[str | None, list[Post]] = defaultdict(list)
        for post in outbox.answers:
            if self._is_due(post.item("answer")):
                by_author[post.thread.opening.author.login].append(post)
        for login, posts in by_author.items():
            for text, ids in wording.combined_answers(login, posts):
                items = [post.item("answer") for post in posts if post.comment.id in ids]
                yield items, partial(self._answer, wording.marked(text, *ids))
        for change in outbox.corrections:
            if self._is_due(change.item):
                yield [change.item], partial(self._correct, change)
        for change in outbox.resolutions:
            if change.item.id in outbox.remote and self._is_due(change.item):
                yield [change.item], partial(self._set_status, outbox, change.item)

    def _own_pending(self, batch: Batch | None) -> Review | None:
        """The pending review that an earlier run began for this batch. Any other of ours goes."""
        bridge = self._bridge
        if reviewing.is_users_own_draft(bridge):
            raise Blocked(OwnDraft(bridge.forge.name).message)
        pending = bridge.snapshot.pending
        if pending is None or pending.id in self._discarded:
            return None
        is_current = pending.commit == bridge.forge.request.head
        if batch and is_current and reviewing.is_beginning_of(batch, pending, bridge.snapshot):
            return pending
        bridge.forge.discard(pending)
        self._discarded.add(pending.id)
        return None

    def _review(self, outbox: Outbox, batch: Batch) -> None:
        reviewing.send_review(self._bridge, outbox, batch, self._own_pending(batch))

    def _reply(self, outbox: Outbox, post: Post) -> None:
        self._own_pending(None)
        remote, comment = outbox.remote[post.thread.id], post.comment
        body = wording.marked(post.text(), comment.id)
        key = self._bridge.forge.reply(remote, body)
        with self._bridge.recording() as receipts:
            receipts.add(comment.id, key, digest=digest(comment.body))

    def _answer(self, body: str) -> None:
        reviewing.record(self._bridge, self._bridge.forge.remark(body))

    def _correct(self, change: Change) -> None:
        assert change.comment
        if change.local is None:
            self._bridge.forge.delete(change.comment)
            return
        marker, text = wording.ids_in(change.comment.body), change.item.text
        new = self._bridge.forge.edit(
            change.comment, wording.marked(text, *marker) if marker else text
        )
        facts = {"digest": digest(change.local.body), "listed": "yes", "shown": as_shown(new)}
        # An edit that was pulled within the same second was given the next version.
        version = max(new.version, self._bridge.ledger.known[new.key, False].version)
        with self._bridge.recording() as receipts:
            receipts.add(change.item.id, new.key, version, **facts)

    def _set_status(self, outbox: Outbox, item: Item) -> None:
        remote, resolved = outbox.remote[item.id], item.kind == "resolve"
        replies = (post.item("reply") for post in outbox.posts() if post.thread.id == item.id)
        if any(key in self._approved and key not in self._done for key in map(_key, replies)):
            raise Blocked("its reply has not been posted")
        if resolved and self._bridge.ledger.threads[item.id].unseen:
            raise Blocked("it has a reply that you had not seen: read it, and resolve again")
        if not (remote.may_resolve if resolved else remote.may_unresolve):
            raise Blocked(f"your account has no permission to {item.kind} it")
        self._bridge.forge.set_resolved(remote, resolved)
