"""The use cases of `pr pull`, `pr push`, `pr sync` and `pr checkout`."""

from collections.abc import Callable, Sequence

from gitreview.forge import code, receipts, reviewing, wording
from gitreview.forge.bridge import Bridge, open_bridge
from gitreview.forge.github import locate
from gitreview.forge.github.api import PullApi
from gitreview.forge.github.client import Notify
from gitreview.forge.outbox import Outbox, Post
from gitreview.forge.results import Report
from gitreview.forge.sending import Sender
from gitreview.git.process import complaint
from gitreview.model.errors import RemoteError
from gitreview.workflow.core import active, lookup
from gitreview.workflow.core.context import Context
from gitreview.workflow.session import Session


def pull(session: Session, given: str | None, notify: Notify) -> Report:
    with open_bridge(session, given, notify) as bridge:
        bridge.pull()
        return bridge.report([], [], [], dry_run=False)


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
            if batch.round and (reason := reviewing.obstacle(bridge, batch.round)):
                bridge.warn(f"your verdict goes as a comment, as {reason}")
        _warn_of_stale_parts(bridge)
        plan = bridge.report(outbox.items(), [], outbox.kept_local, dry_run=True)
        if not confirm(plan):
            return plan
        sent, left = Sender(bridge, named, plan.sent).run()
        if bridge.snapshot.pending and not reviewing.is_users_own_draft(bridge):
            bridge.warn(
                "a push that was cut short left a pending review on GitHub; "
                "repeat it with the same `--thread` options, or discard the review there"
            )
        return bridge.report(sent, left, outbox.kept_local, dry_run=False)


def warn_about(bridge: Bridge, posts: Sequence[Post]) -> None:
    for thread, comment in posts:
        outcome = thread.outcome
        fix = outcome.fix if outcome and outcome.comment == comment.id else None
        if fix and not bridge.code.has_fix(thread.anchor, fix):
            bridge.warn(f"thread {thread.id} is addressed, but the fix is not pushed")
        if len(comment.body) > wording.LONGEST:
            bridge.warn(f"comment {comment.id} is too long for GitHub, and goes cut short")


def _warn_of_stale_parts(bridge: Bridge) -> None:
    """A comment that went inside a larger text is not changed there. Say so until that is."""
    ledger, snapshot = bridge.ledger, bridge.snapshot
    for container in (*snapshot.reviews, *snapshot.remarks):
        for id in wording.ids_in(container.body) if container.viewer_did_author else ():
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
    with session.reading() as ctx:
        ctx.require_tree("Run `git review pr checkout` in a checkout.")
        with locate.find(ctx.repo, given, active.active(ctx), notify) as api:
            is_current = _switch(ctx, api)
            url = f"https://{api.pull.host}/{api.asked.repository}/pull/{api.pull.number}"
    with open_bridge(session, url, notify) as bridge:
        bridge.pull()
        if not is_current:
            bridge.warn(
                "the branch has diverged from the pull request, and was left as it is; "
                f"`git reset --hard {code.head_ref(api)}` drops its own commits"
            )
        return bridge.report([], [], [], dry_run=False), is_current


def _switch(ctx: Context, api: PullApi) -> bool:
    repo, pull = ctx.repo, api.pull
    if (result := code.fetch_head(repo, api)).returncode:
        raise RemoteError(
            "remote_unreachable",
            f"could not fetch the pull request's code: {complaint(result)}",
            "Check your access with `git fetch`.",
        )
    # A stranger's branch may be called `main`, or like one of ours.
    remote = locate.head_remote(repo, api)
    branch = api.request.head_ref_name if remote else pull.name
    if locate.is_checked_out(repo, api) and repo.head.branch:
        branch = repo.head.branch
    is_new = branch not in repo.head.branches
    is_current = repo.switch_to(branch, repo.commit(code.head_ref(api)))
    if is_new:
        merge = f"refs/heads/{branch}" if remote else f"refs/pull/{pull.number}/head"
        repo.configure(f"branch.{branch}.remote", remote or code.base_source(repo, api))
        repo.configure(f"branch.{branch}.merge", merge)
    return is_current
