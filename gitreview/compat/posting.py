"""`reviews post`: record the decisions in a file as outcomes, and send those and nothing else."""

from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from gitreview.checkout.files import current_files
from gitreview.compat import handoff
from gitreview.compat.items import OUTCOMES, Entry, read_items
from gitreview.forge import sync, wording
from gitreview.forge.bridge import Bridge, open_bridge
from gitreview.forge.outbox import Outbox
from gitreview.forge.protocol import Notify
from gitreview.forge.sending import Sender
from gitreview.model import events
from gitreview.model.events import bare_outcome
from gitreview.model.ids import derived_id
from gitreview.model.state import ThreadState
from gitreview.workflow.core.writer import Writer
from gitreview.workflow.session import Session
from gitreview.workflow.threads.answering import fixes_of

_COUNTED_APART = ("replied_only", "outside_diff_comment", "nitpick_comment", "duplicate_comment")


class Decision(NamedTuple):
    raw: dict[str, Any]
    entry: Entry
    thread: str
    comment: str | None
    """The comment to deliver. None: it was posted before."""
    resolves: bool


class Tally(NamedTuple):
    counts: Counter[str]
    failures: list[str]
    warnings: list[str]


def post(session: Session, source: str, notify: Notify) -> Tally:
    document, metadata = handoff.read(source)
    items = read_items(document)
    counts = Counter(total=len(items))
    failures: list[str] = []
    with open_bridge(session, metadata.pull, notify) as bridge:
        bridge.import_news()
        decisions: dict[str, Decision] = {}
        with bridge.writing("Answer review threads") as writer:
            for name, raw, entry in items:
                # The array says who is a bot. Only a bot's thread is closed over its objection.
                resolves = not entry.type and (name != "human" or entry.status == "addressed")
                if entry.status == "pending":
                    counts["pending"] += 1
                elif entry.type and entry.is_auto_skipped:
                    counts["auto_skipped"] += 1
                elif entry.posted_at and (entry.resolved_at or not resolves):
                    counts["already_posted"] += 1
                elif (thread := _thread_of(bridge, entry)) is None:
                    counts["no_thread"] += 1
                    failures.append(f"{_place(entry)}: it matches no thread of the pull request")
                elif entry.is_auto_skipped and thread.overruled and not thread.outcome:
                    counts["pending"] += 1
                    bridge.warn(f"thread {thread.id} was reopened, so its auto-skip is not posted")
                elif thread.id in decisions:
                    counts["already_posted"] += 1
                elif entry.status == "failed" and not (thread.outcome or entry.reply):
                    failures.append(f"{_place(entry)}: `failed` does not say what was decided")
                else:
                    comment = None if entry.posted_at else _record(bridge, writer, thread, entry)
                    decisions[thread.id] = Decision(raw, entry, thread.id, comment, resolves)
                    if resolves and thread.needs_attention:
                        seen = (*_seen(thread, entry), *filter(None, [comment]))
                        writer.add(events.Resolve(**writer.on(thread), seen=seen), private=False)
        try:
            failures += _send(bridge, list(decisions.values()))
        finally:
            for decision in decisions.values():
                _note_delivery(bridge, decision, counts)
            if source != "-":
                handoff.write(Path(source), document.value)
        return Tally(counts, failures, bridge.warnings)


def _place(entry: Entry) -> str:
    return f"{entry.path or 'the review'}{f':{entry.line}' if entry.line else ''}"


def _thread_of(bridge: Bridge, entry: Entry) -> ThreadState | None:
    """Files from the old tool have no `local_id`, and are matched by GitHub's ids."""
    ledger = bridge.ledger
    if entry.type:
        same_place = [
            each
            for each in bridge.body_findings
            if each.container.number == entry.comment_id or each.container.id == entry.node_id
            if (each.finding.path, each.finding.line) == (entry.path, entry.line)
        ]
        title = entry.body.partition("\n")[0]
        titled = [each for each in same_place if each.finding.body.startswith(title)]
        keys = [each.key for each in titled or same_place]
    else:
        keys = [
            thread.key
            for thread in bridge.snapshot.threads
            if thread.id == entry.thread_id
            or any(
                comment.id == entry.node_id or (comment.number or -1) == entry.comment_id
                for comment in (() if entry.thread_id else thread.public_comments)
            )
        ]
    ids = [ledger.thread_id(key) for key in keys]
    if entry.type and entry.local_id:
        ids.insert(0, entry.local_id)
    found = (ledger.threads.get(id) for id in ids)
    return next((thread for thread in found if thread and not thread.private), None)


def _seen(thread: ThreadState, entry: Entry) -> tuple[str, ...]:
    """The decision was made on the comments in the file. Any that came since are news to it."""
    on_github = [
        comment.id for comment in thread.comments if comment.remote and not comment.private
    ]
    later = on_github[1 + len(entry.replies) :]
    return tuple(id for id in thread.seen if id not in later)


def _record(bridge: Bridge, writer: Writer, thread: ThreadState, entry: Entry) -> str:
    """Store a decision under an id that a second run derives again. Returns that id."""
    if entry.status == "failed" and thread.outcome and thread.outcome.comment:
        return thread.outcome.comment
    outcome = OUTCOMES.get(entry.status)
    reply, reason = entry.reply.strip(), entry.skip_reason.strip()
    leads_with_reason = outcome == "skipped" and not entry.type
    text = (reason or reply) if leads_with_reason else (reply or reason)
    text = wording.cut(text or bare_outcome(outcome or "addressed"))
    basis = str(len(entry.replies))
    id = derived_id("c", "decision", thread.id, writer.author.person, entry.status, text, basis)
    ledger = bridge.ledger
    while id in ledger.written:
        latest = ledger.outcomes.get(thread.id)
        if outcome is None or id in ledger.deliveries or (latest and latest.comment == id):
            return id
        id = derived_id("c", "again", id)  # It was replaced unsent, and is now decided anew.
    event: events.Event
    if outcome is None:
        event = events.Reply(**writer.on(thread), comment=id, body=text, meta={"label": "Retry"})
    else:
        addressed = [thread] if outcome == "addressed" else []
        fixes = fixes_of(bridge.ctx, writer, addressed, current_files(bridge.ctx))
        facts = {"verbatim": text == wording.cut(reply), "auto": entry.is_auto_skipped}
        event = events.Outcome(
            **writer.on(thread),
            seen=_seen(thread, entry),
            comment=id,
            body=text,
            outcome=outcome,
            fix=fixes.get(thread.id),
            meta={name: "yes" for name, holds in facts.items() if holds} or None,
        )
    writer.add(event, private=False)
    return id


def _send(bridge: Bridge, decisions: list[Decision]) -> list[str]:
    wanted = {d.comment: d for d in decisions} | {d.thread: d for d in decisions if d.resolves}
    outbox = Outbox(bridge, ())
    kinds = ("reply", "answer", "resolve")
    items = [item for item in outbox.items() if item.id in wanted and item.kind in kinds]
    sync.warn_about(bridge, [post for post in outbox.posts() if post.comment.id in wanted])
    _, left = Sender(bridge, (), items).run()
    return [f"{_place(wanted[item.id].entry)}: {item.kind}: {item.reason}" for item in left]


def _note_delivery(bridge: Bridge, decision: Decision, counts: Counter[str]) -> None:
    raw, entry = decision.raw, decision.entry
    if delivery := bridge.ledger.deliveries.get(decision.comment or ""):
        raw["posted_at"] = handoff.whole_seconds(delivery.ts)
    if not raw.get("posted_at"):
        return
    if decision.resolves and bridge.ledger.observed(decision.thread)[1]:
        raw["resolved_at"] = handoff.whole_seconds(events.now())
        counts["resolved_addressed" if entry.status == "addressed" else "resolved_skipped"] += 1
    else:
        kind = entry.type or "replied_only"
        counts[kind if kind in _COUNTED_APART else "other_findings"] += 1
