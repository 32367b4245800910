"""`reviews fetch`: pull a pull request, and hand what needs an answer to an agent as a file."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from gitreview.analytics import keys, precedents
from gitreview.compat import coderabbit, handoff
from gitreview.compat.items import ARRAYS
from gitreview.forge import body_findings, forges, skipping, wording
from gitreview.forge.bridge import Bridge, bridge_to
from gitreview.forge.github import wire
from gitreview.forge.github.locate import connect
from gitreview.forge.protocol import Forge, Notify
from gitreview.forge.snapshot import Comment, Review, Text
from gitreview.model.errors import InvalidInput, RemoteError, RepositoryError
from gitreview.model.events import timestamp
from gitreview.model.state import ThreadState
from gitreview.workflow.session import Session

_DECISION = ("status", "reply", "skip_reason")
_FRAGMENT = re.compile(r"#(pullrequestreview-|discussion_r|r)(\d+)\Z")

Item = dict[str, Any]
Document = dict[str, Any]


def fetch(session: Session, given: str | None, notify: Notify) -> tuple[Document, list[str]]:
    """The document, which is also written to its file, and any warnings."""
    given, kind, number = _split_fragment(given)
    with bridge_to(
        session, lambda ctx: forges.find_on_github(ctx, given, notify), notify
    ) as bridge:
        bridge.pull()
        items = [*_thread_items(bridge, kind, number), *_body_items(bridge)]
        _mark_fixed(bridge, items)
        file, earlier = _file_for(bridge.forge)
        document: Document = {"metadata": handoff.metadata_of(bridge.forge, file)}
        document |= {name: [] for name in ARRAYS}
        for item in items:
            _keep_decision(bridge, item, earlier.get(item["local_id"], {}))
            document[item["source"] if item["source"] in ARRAYS else "human"].append(item)
        handoff.write(file, document)
        return document, bridge.warnings


def _mark_fixed(bridge: Bridge, items: list[Item]) -> None:
    """A finding with no thread cannot be resolved, so only the history knows of an old answer."""
    pending = {i["local_id"]: i for i in items if i.get("type") and i["status"] == "pending"}
    with suppress(RepositoryError):
        known = bridge.history.ask(lambda db: precedents.of_threads(db, list(pending)))
        for own in known:
            if own.thread in pending and own.status == "addressed" and own.posted_at:
                answer = {"reply": own.reply, "posted_at": handoff.whole_seconds(own.posted_at)}
                pending[own.thread] |= {"status": own.status, **answer}


def _keep_decision(bridge: Bridge, item: Item, before: Item) -> None:
    """One that was made but never posted outlives another fetch, unless more has been said."""
    if item.get("posted_at") or before.get("posted_at"):
        return
    status = handoff.word(str(before.get("status") or "pending"))
    if before.get("is_auto_skipped") and status == "skipped":
        return  # The thread says whether that still stands.
    if item["status"] != "pending" and status == "pending":
        return
    if before.get("replies") == item["replies"]:
        if item.pop("is_auto_skipped", False):
            item |= {"reply": None, "skip_reason": None}
        item |= {field: before[field] for field in _DECISION if field in before}
    elif status != "pending":
        bridge.warn(f"thread {item['local_id']} has new replies, so it is pending again")


def poll(session: Session, given: str | None, notify: Notify) -> tuple[Document, list[str]]:
    """Fetch. With nothing to do and CodeRabbit rate limited, wait, ask it again, and fetch."""
    document, warnings = fetch(session, given, notify)
    items = (item for name in ARRAYS for item in document[name])
    if any(item["status"] == "pending" and item.get("verdict") != "APPROVED" for item in items):
        return document, warnings
    try:
        with connect(handoff.read(document["metadata"]["json_path"])[1].pull, notify) as api:
            if (limit := coderabbit.limit_in(coderabbit.notice(api))) is None:
                return document, warnings
            coderabbit.trigger(api, limit.safe_wait)
    except RemoteError as error:
        warnings.append(error.message)
    document, later = fetch(session, given, notify)
    return document, list(dict.fromkeys(warnings + later))


def _split_fragment(given: str | None) -> tuple[str | None, str | None, int | None]:
    """The pull request, and the review or comment to add. A bare number is a review's."""
    if given is None or not (given := given.strip()):
        return None, None, None
    if given.isascii() and given.isdecimal():
        return None, "review", int(given[:30])
    if match := _FRAGMENT.search(given):
        kind = "review" if match[1].startswith("pull") else "comment"
        return given[: match.start()] or None, kind, int(match[2][:30])
    return given, None, None


def _thread_items(bridge: Bridge, kind: str | None, number: int | None) -> Iterator[Item]:
    reviews = {review.id for review in bridge.snapshot.reviews if review.number == number}

    def is_asked_for(comment: Comment) -> bool:
        if kind == "review":
            return comment.review_id in reviews
        return kind == "comment" and comment.number == number

    if kind == "review" and not reviews:
        bridge.warn(f"the pull request has no review {number}; a bare number is a review's id")
    everything = (c for thread in bridge.snapshot.threads for c in thread.public_comments)
    if kind == "comment" and not any(map(is_asked_for, everything)):
        bridge.warn(f"the pull request has no comment {number}")
    for thread in bridge.snapshot.threads:
        local = bridge.ledger.thread_at(thread.key)
        comments = thread.public_comments
        if local and comments and (not thread.is_resolved or any(map(is_asked_for, comments))):
            root = comments[0]
            yield _item(bridge, local, root, wording.unmarked(root.body)) | {
                "thread_id": thread.id,
                "path": thread.path,
                "line": thread.line,
                "replies": [_reply(comment) for comment in comments[1:]],
                "start_line": thread.start_line,
                "original_line": thread.original_line,
                "original_start_line": thread.original_start_line,
                "original_commit": root.commit,
                "side": wire.SIDES[thread.side],
                "is_outdated": thread.is_outdated,
                "diff_hunk": root.hunk,
            }


def _body_items(bridge: Bridge) -> Iterator[Item]:
    indexes: Counter[tuple[str, str]] = Counter()
    for found in bridge.body_findings:
        finding, container = found.finding, found.container
        index = indexes[container.id, found.type]
        indexes[container.id, found.type] += 1
        local = bridge.ledger.thread_at(found.key)
        # A summary that came with an approval arrives resolved, and is still worth showing.
        if local is None or (local.resolver and not local.resolver.bot):
            continue
        item = _item(bridge, local, container, finding.body) | {
            "path": finding.path,
            "line": finding.line,
            "end_line": finding.end_line if finding.end_line != finding.line else None,
            "category": finding.category or "",
            "severity": (finding.severity or "").capitalize(),
            "type": found.type,
            "review_id": container.number,
            "suggestion_index": index,
        }
        if found.type == body_findings.SUMMARY and isinstance(container, Review):
            if container.is_mine or container.verdict == "dismissed":
                continue
            item["verdict"] = wire.STATES[container.verdict]
        yield item


def _item(bridge: Bridge, local: ThreadState, text: Text, body: str) -> Item:
    item: Item = {
        "thread_id": None,
        "node_id": text.id,
        "comment_id": text.number,
        "author": text.login,
        "path": None,
        "line": None,
        "body": body,
        "replies": [],
        "source": local.source if local.opening.origin else "human",
        "priority": local.opening.priority,
        "reply": None,
        "status": "pending",
        "local_id": local.id,
    }
    # An answer stands, and is not posted again, until someone objects to it.
    outcome = local.outcome
    delivery = bridge.ledger.deliveries.get(outcome.comment or "") if outcome else None
    if outcome and (delivery or outcome.author.person == bridge.ctx.author.person):
        field = "skip_reason" if outcome.outcome == "skipped" else "reply"
        said = next((c.body for c in local.comments if c.id == outcome.comment), None)
        item |= {"status": outcome.outcome, field: said}
        item |= {"is_auto_skipped": True} if outcome.fact("auto") else {}
        item |= {"posted_at": handoff.whole_seconds(delivery.ts)} if delivery else {}
    elif skip := skipping.described(local, outcome):
        item |= {
            "status": "skipped",
            "reply": f"{keys.AUTO_SKIPPED}{skip.original_status}): {skip.reason}",
            "skip_reason": skip.reason,
            "original_status": skip.original_status,
            "is_auto_skipped": True,
            "earlier_thread": skip.earlier_thread,
            "earlier": skip.earlier,
        }
    return item


def _reply(comment: Comment) -> Item:
    created = handoff.whole_seconds(timestamp(comment.created))
    return {"author": comment.login, "body": wording.unmarked(comment.body), "created_at": created}


def _file_for(forge: Forge) -> tuple[Path, dict[object, Item]]:
    """The file to write, and its present items. Another repository's file is left alone."""
    folder, pull = handoff.folder(), forge.pull
    usual = folder / f"pr-{pull.number}-reviews.json"
    own = folder / f"pr-{pull.repository.replace('/', '-')}-{pull.number}-reviews.json"
    file = own if own.exists() else usual
    with suppress(InvalidInput):
        document, metadata = handoff.read(str(file))
        theirs, names = metadata.pull, (pull.repository.lower(), forge.asked.repository.lower())
        if theirs.host != forge.address or theirs.repository.lower() not in names:
            return own, {}
        items = (item.value for name in ARRAYS for item in handoff.entries(document, name))
        return file, {str(item.get("local_id")): item for item in items}
    return file, {}
