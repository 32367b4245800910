"""Record what has reached the forge: when we send it, and again when a read shows its marker."""

from gitreview.forge import wording
from gitreview.forge.ledger import Ledger
from gitreview.forge.snapshot import Comment, Remark, Review, Snapshot, Text, Thread
from gitreview.model.events import Delivered
from gitreview.model.ids import derived_id
from gitreview.workflow.core.writer import Writer


def digest(body: str) -> str:
    return derived_id("d", body)


def as_shown(text: Text) -> str | None:
    """A digest by which an edit is told, on a forge whose times do not tell one."""
    return digest(wording.unmarked(text.body)) if text.touched else None


class Receipts:
    def __init__(self, writer: Writer, ledger: Ledger) -> None:
        self._writer = writer
        self._ledger = ledger
        self._new: set[str] = set()

    def add(self, subject: str, key: str, version: int = 0, **facts: str | None) -> None:
        """Note that a comment, a thread or a round is on the forge under an origin id."""
        ledger = self._ledger
        if subject in ledger.comments:
            thread: str | None = ledger.comments[subject][0].id
        else:
            thread = subject if subject in ledger.written.values() else ledger.written.get(subject)
        event = Delivered(
            **self._writer.stamp(ledger.review.pull_review or ledger.review.id),
            subject=subject,
            remote=ledger.origin(key, version),
            thread=thread,
            meta={name: fact for name, fact in facts.items() if fact is not None} or None,
        )
        self._writer.add(event, private=False)
        self._new.add(subject)

    def add_parts(self, container: Review | Remark) -> None:
        """Note everything that the marker of a review or a conversation comment names."""
        rounds = {round.event.round for round in self._ledger.review.rounds}
        shown = as_shown(container)
        for subject in filter(self._is_undelivered, wording.ids_in(container.body)):
            if subject in rounds:
                self.add(subject, container.key, login=container.login, shown=shown)
            elif subject in self._ledger.written:
                found = self._ledger.comments.get(subject)
                sent = digest(found[1].body) if found else None
                key = f"{container.key}/part/{subject}"
                self.add(subject, key, container.version, digest=sent, shown=shown)

    def recover(self, snapshot: Snapshot) -> None:
        """Anyone can copy a marker, so only those in the caller's own account's text count."""
        for review in snapshot.reviews:
            if review.is_mine and not review.is_pending:
                self.add_parts(review)
        for remark in snapshot.remarks:
            if remark.is_mine:
                self.add_parts(remark)
        for thread in snapshot.threads:
            for position, comment in enumerate(thread.public_comments):
                subject = next(iter(wording.ids_in(comment.body)), "")
                if comment.is_mine and subject in self._ledger.written:
                    self._confirm(subject, comment, thread if position == 0 else None)

    def _confirm(self, subject: str, comment: Comment, opens: Thread | None) -> None:
        ledger, key = self._ledger, comment.key
        earlier = ledger.deliveries.get(subject)
        if subject in self._new or (
            earlier and (earlier.remote.id != key or earlier.fact("listed"))
        ):
            return
        version, sent = (earlier.remote.version, earlier.fact("digest")) if earlier else (0, None)
        facts = {"digest": sent, "shown": as_shown(comment), "login": comment.login}
        self.add(subject, key, version, listed="yes", **facts)
        thread = ledger.written[subject]
        if opens and ledger.thread_id(opens.key) != thread:
            self.add(thread, opens.key)

    def _is_undelivered(self, subject: str) -> bool:
        return subject not in self._ledger.deliveries and subject not in self._new
