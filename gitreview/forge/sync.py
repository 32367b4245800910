"""The use cases of `pr pull`, `pr push`, `pr sync` and `pr checkout`."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, nullcontext

from msgspec.structs import replace

from gitreview.forge import branches, forges, receipts, reviewing, wording
from gitreview.forge.bridge import Bridge, bridge_to, open_bridge
from gitreview.forge.outbox import Outbox, Post
from gitreview.forge.protocol import Notify
from gitreview.forge.results import Report
from gitreview.forge.sending import Sender
from gitreview.workflow.core import lookup
from gitreview.workflow.session import Session


def pull(session: Session, given: str | None, notify: Notify) -> Report:
    with open_bridge(session, given, notify) as bridge:
        bridge.pull()
        return bridge.report()


def push(
    session: Session,
    given: str | None,
    threads: Sequence[str],
    confirm: Callable[[Report], bool],
    notify: Notify,
) -> Report:
    """Pull, then send what the caller confirms. Unconfirmed, the report is that of a dry run."""
    with open_bridge(session, given, notify) as bridge:
        bridge.pull()
        named = [thread.id for thread in lookup.threads(bridge.ctx, threads)]
        outbox = Outbox(bridge, named)
        warn_about(bridge, outbox.posts())
        for batch in outbox.batches:
            if batch.round and (reason := reviewing.verdict_obstacle(bridge, batch.round)):
                bridge.warn(f"your verdict goes as a comment, as {reason}")
        _warn_of_stale_parts(bridge)
        staying = [f"{item.kind} {item.id}" for item in outbox.beyond_forge]
        told = _told_to_stay(bridge)
        if set(staying).difference(told):
            bridge.warn(
                f"this {bridge.forge.name} lets no program resolve or reopen a thread, so that "
                f"stays in your clone ({len(staying)} in all); "
                f"do it at {bridge.forge.request.url}"
            )
        plan = replace(
            bridge.report(), sent=outbox.items(), kept_local=outbox.kept_local, dry_run=True
        )
        if not confirm(plan):
            return plan
        sent, left = Sender(bridge, named, plan.sent).run()
        if staying != told:
            with bridge.ctx.store.writing(), bridge.ctx.memory.editing() as memory:
                memory.unsendable[bridge.review] = staying
        if bridge.snapshot.pending and not reviewing.is_users_own_draft(bridge):
            bridge.warn(
                f"a push that was cut short left a pending review on {bridge.forge.name}; "
                "repeat it with the same `--thread` options, or discard the review there"
            )
        return replace(bridge.report(), sent=sent, left=left, kept_local=outbox.kept_local)


def _told_to_stay(bridge: Bridge) -> list[str]:
    """The changes of status that an earlier push said it could not send."""
    told = bridge.ctx.memory.read().unsendable.get(bridge.review, [])
    pairs = (each.partition(" ") for each in told)
    return [f"{kind} {bridge.ledger.current_id(thread)}" for kind, _, thread in pairs]


def warn_about(bridge: Bridge, posts: Sequence[Post]) -> None:
    for thread, comment in posts:
        outcome = thread.outcome
        fix = outcome.fix if outcome and outcome.comment == comment.id else None
        if fix and not bridge.code.has_fix(thread.anchor, fix):
            bridge.warn(f"thread {thread.id} is addressed, but the fix is not pushed")
        if len(comment.body) > wording.LONGEST:
            bridge.warn(
                f"comment {comment.id} is too long for {bridge.forge.name}, and goes cut short"
            )


def _warn_of_stale_parts(bridge: Bridge) -> None:
    """A comment that went inside a larger text is not changed there. Say so until that is."""
    ledger, snapshot = bridge.ledger, bridge.snapshot
    for container in (*snapshot.reviews, *snapshot.remarks):
        for id in wording.ids_in(container.body) if container.is_mine else ():
            sent, found = ledger.deliveries.get(id), ledger.comments.get(id)
            is_edited = sent and found and sent.fact("digest") != receipts.digest(found[1].body)
            if (
                sent
                and (is_edited or (id, False) in ledger.deleted)
                and container.version <= sent.remote.version
            ):
                bridge.warn(f"comment {id} changed here; change it by hand at {container.url}")


def checkout(session: Session, given: str | None, notify: Notify) -> tuple[Report, bool]:
    """Switch to a pull request's branch and pull its threads. False: the branch has diverged."""
    with ExitStack() as stack:
        with session.reading() as ctx:
            ctx.require_tree("Run `git review pr checkout` in a checkout.")
            forge = stack.enter_context(forges.find(ctx, given, notify))
            is_current = branches.switch(ctx.repo, forge)
        bridge = stack.enter_context(bridge_to(session, lambda _: nullcontext(forge), notify))
        bridge.pull()
        if not is_current:
            bridge.warn(
                "the branch has diverged from the pull request, and was left as it is; "
                f"`git reset --hard {branches.fetched_ref(forge)}` drops its own commits"
            )
        return bridge.report(), is_current
