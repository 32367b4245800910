"""Write the events that bring our copy of a pull request up to a snapshot of it."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime

from msgspec.structs import replace

from gitreview.forge import body_findings, bots, receipts, wording
from gitreview.forge.body_findings import BodyFinding
from gitreview.forge.code import PullCode
from gitreview.forge.ledger import KnownComment, Ledger
from gitreview.forge.protocol import Forge
from gitreview.forge.snapshot import Comment, Review, Snapshot, Text, Thread
from gitreview.model import events
from gitreview.model.events import Author
from gitreview.model.ids import imported_id
from gitreview.workflow.core.context import Context
from gitreview.workflow.core.writer import Stamp, Writer


class Importer:
    def __init__(
        self,
        ctx: Context,
        forge: Forge,
        writer: Writer,
        ledger: Ledger,
        code: PullCode,
        own_bots: Mapping[str, str],
    ) -> None:
        self._ctx = ctx
        self._request = forge.request
        self._forge_itself = Author(forge.name, bot=True)
        self._writer = writer
        self._ledger = ledger
        self._code = code
        self._own_bots = own_bots
        self._review = ledger.review.pull_review or ledger.review.id
        self._opened = {(known.thread, private) for (_, private), known in ledger.known.items()}
        self._sent = {d.remote.id: d.subject for d in ledger.deliveries.values()}
        self.counts: Counter[str] = Counter()
        self.warnings: list[str] = []

    def run(
        self,
        snapshot: Snapshot,
        findings: Sequence[BodyFinding],
        earlier: Collection[tuple[str, bool]],
    ) -> None:
        """`earlier` is what we knew before the snapshot: only that can be missed in it."""
        for thread in snapshot.threads:
            self._thread(thread)
        for review in snapshot.reviews:
            if not review.is_pending:
                self._round(review)
        if snapshot.approvers is not None:
            self._revoked(snapshot.reviews, snapshot.approvers)
        for item in findings:
            if rest := self._without_held_comments(item):
                self._body_finding(rest)
            self._remove_held_comments(item)
        if snapshot.is_whole:
            present = {(c.key, c.is_pending) for t in snapshot.threads for c in t.comments}
            self._missing(set(earlier) - present - {(item.key, False) for item in findings})

    def _without_held_comments(self, item: BodyFinding) -> BodyFinding | None:
        """A review that a clone sent, less the comments in it that we hold already."""
        ids = wording.ids_in(item.container.body)
        if not ids or (item.key, False) in self._ledger.known:
            return item
        if item.container.is_mine:
            return None
        if not self._is_from_a_clone(item.container):
            return item
        round = self._sent_round(item.key)
        if round is None or not round.body:
            return None
        return item._replace(finding=bots.Finding(body=round.body))

    def _remove_held_comments(self, item: BodyFinding) -> None:
        """Take the comments that we hold out of a review pulled before its sender's notes came."""
        known, container = self._ledger.known.get((item.key, False)), item.container
        if (
            known is None
            or known.version
            or (known.comment, False) in self._ledger.deleted
            or not self._is_as_sent(container)
        ):
            return
        round = self._sent_round(item.key)
        if round is None or not round.body:
            self._delete(known, item.key, private=False)
        elif round.body != known.text:
            event = events.Edit(
                **self._stamp(self._author(container)),
                origin=self._ledger.origin(item.key, 1),
                thread=known.thread,
                comment=known.comment,
                body=round.body,
            )
            self._writer.add(event, private=False)

    def _sent_in(self, text: Text) -> list[events.Delivered]:
        """Anyone can copy a marker, so the notes must say that something went into this text."""
        sent = (self._ledger.deliveries.get(id) for id in wording.ids_in(text.body))
        return [d for d in sent if d and d.remote.id.partition("/part/")[0] == text.key]

    def _is_from_a_clone(self, text: Text) -> bool:
        return bool(self._sent_in(text))

    def _is_as_sent(self, text: Text) -> bool:
        """Our copy lacks the comments that we hold, so a difference from it tells of no edit."""
        shown = (None, receipts.as_shown(text))
        return not text.edited and any(d.fact("shown") in shown for d in self._sent_in(text))

    def _sent_round(self, key: str) -> events.Submit | None:
        rounds = (state.event for state in self._ledger.review.rounds)
        return next((round for round in rounds if round.round == self._sent.get(key)), None)

    def _author(self, text: Text) -> Author:
        login = text.login or "ghost"
        email = self._writer.author.email if text.is_mine else self._ledger.people.get(login)
        is_bot = body_findings.source_of(text, self._own_bots) != "human"
        return Author(login, email or "", login=login, bot=is_bot)

    def _stamp(self, author: Author, at: datetime | None = None) -> Stamp:
        return self._writer.stamp(
            self._review, author=author, ts=events.timestamp(at) if at else None
        )

    def _thread(self, thread: Thread) -> None:
        id = self._ledger.id_of(thread)
        seen = []
        for comment in thread.comments:
            private = comment.is_pending
            # A pending comment with our marker is part of a review that we are still sending.
            if private and (not comment.is_mine or wording.ids_in(comment.body)):
                continue
            if known := self._ledger.known.get((comment.key, private)):
                self._edit(known, comment.key, comment, comment.body, private)
            else:
                self._comment(id, thread, comment)
            if not private:
                seen.append(imported_id("c", self._ledger.origin(comment.key)))
        if seen:
            by = thread.resolver
            resolver = (
                Author(by, self._ledger.people.get(by, ""), login=by) if by else self._forge_itself
            )
            self._observe(id, thread.key, thread.is_resolved, resolver, seen)

    def _comment(self, id: str, thread: Thread, comment: Comment) -> None:
        private, body = comment.is_pending, wording.unmarked(comment.body)
        origin = self._ledger.origin(comment.key, comment.version)
        stamp = self._stamp(self._author(comment), comment.created)
        event: events.Event
        if self._opened & {(id, False), (id, private)}:
            event = events.Reply(**stamp, thread=id, comment=imported_id("c", origin), body=body)
            self.counts["replies"] += 1
        else:
            source = body_findings.source_of(comment, self._own_bots)
            finding = next(iter(bots.parse_inline(source, comment.body).findings), None)
            event = events.AddThread(
                **stamp,
                thread=id,
                comment=imported_id("c", origin),
                body=body,
                anchor=self._code.anchor_of(thread),
                source=source,
                priority=bots.priority(finding, body),
                meta={"url": comment.url},
            )
            self._opened.add((id, private))
            self.counts["threads"] += 1
        edited = comment.edited and events.timestamp(comment.edited)
        self._writer.add(replace(event, origin=origin, edited=edited, draft=private), private)

    def _edit(self, known: KnownComment, key: str, text: Text, body: str, private: bool) -> None:
        ours = known.comment in self._ledger.written and self._ledger.comments.get(known.comment)
        body = wording.own_part(body, ours[1]) if ours else wording.unmarked(body)
        if body == known.text or not self._is_edited(known, text, private):
            return
        event = events.Edit(
            **self._stamp(self._author(text), text.edited),
            origin=self._ledger.origin(key, max(text.version, known.version + 1)),
            thread=known.thread,
            comment=known.comment,
            body=body,
        )
        self._writer.add(event, private)
        self.counts["edits"] += 1

    def _is_edited(self, known: KnownComment, text: Text, private: bool) -> bool:
        """Whether a text that differs from ours was changed on the forge since we last knew it."""
        if text.touched:
            # Its time says nothing, and must not bring back what was purged or since edited here.
            if known.text is not None and known.text != events.PURGED:
                return (known.comment, private) not in self._ledger.deleted
            sent = self._ledger.deliveries.get(known.comment)
            shown = sent.fact("shown") if sent and known.text is None else None
            return shown not in (None, receipts.as_shown(text))
        # Times are whole seconds, so a second edit within one shows only in the text.
        is_unknown = known.text in (None, events.PURGED) or not text.version
        return text.version > known.version or (text.version == known.version and not is_unknown)

    def _observe(self, id: str, key: str, resolved: bool, by: Author, seen: Sequence[str]) -> None:
        changes, was_resolved = self._ledger.observed(id)
        if resolved != was_resolved:
            origin = self._ledger.origin(key, changes + 1)
            # Nobody on the forge can see what was only said here, so that holds no thread open.
            local = self._ledger.threads[id].seen if id in self._ledger.threads else ()
            event = events.Observe(
                **self._stamp(by), origin=origin, thread=id, resolved=resolved, seen=(*seen, *local)
            )
            self._writer.add(event, private=False)
            self.counts["status_changes"] += id in self._ledger.threads

    def _round(self, review: Review) -> None:
        key, verdict, at = review.key, review.verdict, review.created
        known = self._ledger.round_versions.get(key, -1)
        version = (known + 1) // 2 if review.may_return else review.version if review.edited else 0
        origin = self._ledger.origin(key, 2 * version + (verdict == "dismissed"))
        if known >= origin.version:
            return
        body = wording.unmarked(review.body)
        if key in self._sent:
            if (ours := self._sent_round(key)) is None or verdict != "dismissed":
                return
            event = replace(ours, **self._stamp(ours.author, at), verdict=verdict)
        elif verdict == "comment" and (
            self._is_from_a_clone(review) or (review.is_mine and wording.ids_in(review.body))
        ):
            return  # It only carried threads that were named.
        elif review.is_mine and not review.body and self._is_being_sent(review):
            return
        elif body or verdict != "comment":
            repo, head = self._ctx.repo, review.commit
            tree = repo.objects.tree_id(head) if verdict != "comment" else None
            event = events.Submit(
                **self._stamp(self._author(review), at),
                round=imported_id("s", origin),
                verdict=verdict,
                body=body,
                head=head,
                base=repo.merge_base(head, self._request.base) if head and tree else None,
                tree=tree,
            )
        else:
            return
        self._writer.add(replace(event, origin=origin), private=False)
        self.counts["rounds"] += 1

    def _revoked(self, reviews: Sequence[Review], approvers: Collection[str]) -> None:
        """Dismiss the approvals that we once pulled, and of which nothing is left."""
        shown = {review.key for review in reviews if review.verdict != "comment"}
        for round in (state.event for state in self._ledger.review.rounds):
            was = round.origin
            if not (was and self._ledger.is_ours(was) and round.verdict == "approve"):
                continue
            if was.id not in shown and round.author.login not in approvers:
                stamp = self._writer.stamp(self._review, author=round.author, ts=round.ts)
                origin = self._ledger.origin(was.id, was.version + 1)
                event = replace(round, **stamp, origin=origin, verdict="dismissed")
                self._writer.add(event, private=False)
                self.counts["rounds"] += 1

    def _is_being_sent(self, review: Review) -> bool:
        """Where a verdict and its summary are two writes, a push may have stopped between them."""
        unsent = (state.event for state in self._ledger.review.rounds if state.remote is None)
        return review.touched is not None and any(
            (round.review, round.verdict, round.author.person)
            == (self._review, review.verdict, self._writer.author.person)
            for round in unsent
        )

    def _body_finding(self, item: BodyFinding) -> None:
        container, finding = item.container, item.finding
        origin = self._ledger.origin(item.key, container.version if container.edited else 0)
        id = self._ledger.thread_id(item.key)
        if known := self._ledger.known.get((item.key, False)):
            if not self._is_as_sent(container):
                self._edit(known, item.key, container, finding.body, private=False)
        else:
            facts = {"url": container.url, "type": item.type, "line": str(finding.line or "")}
            event = events.AddThread(
                **self._stamp(self._author(container), container.created),
                origin=origin,
                thread=id,
                comment=imported_id("c", origin),
                body=finding.body,
                anchor=self._code.anchor_of_finding(container.commit, finding),
                source=item.source,
                priority=bots.priority(finding if item.source != "human" else None, finding.body),
                meta=facts,
            )
            self._writer.add(event, private=False)
            self.counts["threads"] += 1
            if item.warning:
                self.warnings.append(f"{item.warning}; its text is in thread {id}")
        # What goes with an approval, or was dismissed, asks for nothing.
        is_settled = (
            item.type == body_findings.SUMMARY
            and isinstance(container, Review)
            and container.verdict in ("approve", "dismissed")
        )
        self._observe(id, item.key, is_settled, self._forge_itself, ())

    def _missing(self, keys: Collection[tuple[str, bool]]) -> None:
        for key, private in sorted(keys):
            known = self._ledger.known[key, private]
            if not key.startswith("comment/"):
                # A bot strikes a finding from its comment once it is dealt with.
                if known.text is not None:
                    self._observe(known.thread, key, True, self._forge_itself, ())
            elif known.is_listed and (known.comment, private) not in self._ledger.deleted:
                self._delete(known, key, private)
                self.counts["deletions"] += not private

    def _delete(self, known: KnownComment, key: str, private: bool) -> None:
        origin = self._ledger.origin(key)
        event = events.Delete(
            **self._stamp(self._forge_itself),
            origin=origin,
            thread=known.thread,
            comment=known.comment,
        )
        self._writer.add(event, private)
