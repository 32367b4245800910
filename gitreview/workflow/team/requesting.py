"""Say that a branch is ready for review."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import asdict, replace

from gitreview.checkout.base import request_tips
from gitreview.checkout.changes import changes_of
from gitreview.checkout.files import CommitFiles
from gitreview.git.branches import log, reflog, switching, transfer
from gitreview.model import views
from gitreview.model.errors import InvalidInput, NotFound, Refused, RemoteError, first_few
from gitreview.model.events import Request, Signed
from gitreview.model.ids import random_id
from gitreview.model.state import RequestState, ReviewState
from gitreview.store import queries
from gitreview.workflow.core import active, kept_versions, privacy, remotes, reviewed, to_view
from gitreview.workflow.core.context import Context
from gitreview.workflow.core.writer import Writer, optional_body
from gitreview.workflow.gate import policies
from gitreview.workflow.gate.policies import Protected
from gitreview.workflow.team import exchanging, landed, people, targets

_LISTED_COMMITS = 100


def request(
    ctx: Context, who: Sequence[str], message: str | None, target: str | None, push: bool
) -> views.Requested:
    """The branch goes first, so that nobody is asked to read what they cannot get."""
    _ = ctx.author
    remote = remote_of(ctx) if push else None
    text = optional_body(message, "description")
    if remote:
        branches = filter(None, [ctx.repo.head.branch, ctx.repo.default_branch, target])
        exchanging.fetch(ctx, remote, also=branches)
    else:
        # A later branch of the same name must not go on with a review that has landed.
        with suppress(NotFound):
            landed.close_landed(ctx, remotes.home(ctx.repo))
    review = _review(ctx)
    wanted = _wanted(ctx, review, text, target)
    protected = policies.bound_for(ctx, wanted)
    named = people.emails_of(ctx, who, protected.policy if protected else None)
    is_local = ctx.repo.head.branches.get(wanted.branch) == wanted.head
    with changes_of(ctx, replace(review, request=wanted), CommitFiles(ctx, wanted.head)) as changes:
        base, patch = changes.base.commit, changes.fingerprint
    wanted = _described(ctx, _asking(ctx, wanted, named, protected, base), base)
    signed = _signed(ctx, review, protected, base, wanted.head) if protected and base else None
    if remote and is_local:
        _push_branch(ctx, remote, wanted)
    with ctx.store.writing():
        review = _write(ctx, _review(ctx), wanted, base, patch, signed)
    if remote:
        exchanging.push(ctx, remote)
    if uncommitted := left_out(ctx, wanted.branch):
        ctx.warn(f"uncommitted work is not part of the request: {first_few(uncommitted, 3)}")
    summary = queries.summarise(active.with_threads(ctx, review))
    view = to_view.review(summary, active.of_checkout(ctx).id == review.id)
    return views.Requested(**asdict(view), pushed=remote is not None, remote=remote)


def left_out(ctx: Context, branch: str) -> list[str]:
    """The files with uncommitted work on the branch."""
    return sorted(ctx.tree.dirty()) if ctx.tree and ctx.repo.head.branch == branch else []


def remote_of(ctx: Context) -> str | None:
    return remotes.choose(ctx.repo, None, pushing=True) if ctx.repo.remotes else None


def subject(ctx: Context) -> tuple[ReviewState, str, str | None]:
    """A request's review, the branch that it would push, and its target if there is a usual one."""
    _ = ctx.author
    review = _review(ctx)
    branch, head = _branch_and_head(ctx, review)
    with suppress(NotFound):
        return review, branch, targets.choose(ctx, review, branch, head, None).branch
    return review, branch, None


def _review(ctx: Context) -> ReviewState:
    review = active.for_new_work(ctx)
    if review.merged:
        review = active.not_begun(ctx, review.name)
    if privacy.is_private(ctx, review):
        raise Refused(
            "private_review",
            f"review '{review.name}' is private",
            "Share it with `git review publish`, or begin another with `git review start`.",
        )
    return review


def _wanted(ctx: Context, review: ReviewState, text: str, target: str | None) -> RequestState:
    """The request as it is to be: what is not given anew is kept."""
    earlier, (branch, head) = review.request, _branch_and_head(ctx, review)
    author = earlier.author if earlier else ctx.author
    to = targets.choose(ctx, review, branch, head, target)
    title, _, body = text.partition("\n")
    if earlier and not text:
        title, body = earlier.title, earlier.body
    return RequestState(
        author=author,
        title=title.strip(),
        body=body.strip("\n"),
        target=to.branch,
        branch=branch,
        parent=to.parent,
        after=to.after,
        asked=earlier.asked if earlier else (),
        reviewers=[],
        head=head,
        # Where a parent was rewritten since, only this says where the branch's own work begins.
        base=earlier.base if earlier and to.branch == earlier.target else to.after,
        version=0,
    )


def _asking(
    ctx: Context, wanted: RequestState, who: list[str], target: Protected | None, base: str | None
) -> RequestState:
    """Those who were named, else those who were asked before and the files' owners."""
    if who == [wanted.author.person]:
        hint = "Name someone else, or nobody to leave it open to anyone."
        raise InvalidInput("bad_reviewer", "the author cannot be the only reviewer", hint)
    asked = who or list(wanted.asked)
    if target and base and not who and (target.rules.code_owners or not asked):
        asked += people.owners_of(ctx, target, base, wanted.head)
    others = tuple(dict.fromkeys(each for each in asked if each != wanted.author.person))
    if target and 0 < len(others) < target.rules.approvals:
        needed = f"'{target.branch}' needs {target.rules.approvals} approvals"
        ctx.warn(
            f"{needed}, and fewer people are asked; `git review request WHO...` names them all"
        )
    return replace(wanted, asked=others)


def _signed(
    ctx: Context, review: ReviewState, target: Protected, base: str, head: str
) -> Signed | None:
    # Loaded late: whoever has no policy does not pay for it.
    from gitreview.workflow.gate import signing

    id = random_id("q")
    terms = signing.terms_of(ctx, "request", review.id, id, target, base=base, commit=head)
    return signing.sign(ctx, terms)


def _branch_and_head(ctx: Context, review: ReviewState) -> tuple[str, str]:
    repo = ctx.repo
    if review.request and reviewed.is_away(ctx, review):
        if review.request.is_pulled:
            hint = "Check out your own branch of it first."
            raise Refused("no_branch", f"review '{review.name}' is a pull request's", hint)
        branch = review.request.branch
        is_own = reviewed.role(ctx, review) == "author" and branch in repo.head.branches
        return branch, repo.head.branches[branch] if is_own else reviewed.head_of(ctx, review)
    if ctx.chosen and ctx.chosen in repo.head.branches:
        return ctx.chosen, repo.head.branches[ctx.chosen]
    if repo.head.rebasing:
        hint = "Finish it with `git rebase --continue`, then try again."
        raise Refused("no_branch", "a rebase is under way", hint)
    if repo.head.branch is None or repo.head.commit is None:
        hint = "Commit the work on a branch: `git switch -c NAME` makes one."
        raise Refused("no_branch", "there is no branch with a commit here to review", hint)
    return repo.head.branch, repo.head.commit


def _described(ctx: Context, wanted: RequestState, base: str | None) -> RequestState:
    """With a title and description from the commits, unless it has a title."""
    repo = ctx.repo
    is_merged = any(repo.is_ancestor(wanted.head, tip) for tip in request_tips(repo, wanted.target))
    if is_merged or base == wanted.head:
        raise Refused(
            "nothing_to_review",
            f"'{wanted.branch}' has no commit that '{wanted.target}' lacks",
            "Commit the work first.",
        )
    if base is None:
        message = f"'{wanted.branch}' and '{wanted.target}' have no commit in common"
        raise Refused("no_base", message, "Give another `--target`.")
    if wanted.title:
        return wanted
    own = log.commits(repo, "--no-merges", wanted.head, f"^{base}") or [
        log.commit(repo, wanted.head)
    ]
    listed = "\n".join(f"- {commit.subject}" for commit in own[:_LISTED_COMMITS])
    body = optional_body(own[0].body if len(own) == 1 else listed, "description")
    return replace(wanted, title=own[0].subject or wanted.branch, body=body)


def _push_branch(ctx: Context, remote: str, wanted: RequestState) -> None:
    repo, branch = ctx.repo, wanted.branch
    theirs = repo.branches_on(remote).get(branch)
    try:
        if theirs != wanted.head:
            transfer.push(repo, remote, wanted.head, branch)
    except transfer.Behind as error:
        earlier = queries.summaries(ctx.store, queries.candidates(ctx.store, "branch", [branch]))
        if any(each.merged and each.merged.head == theirs for each in earlier):
            message = f"{remote} still has an earlier '{branch}', which was merged"
            hint = f"Remove that with `git push {remote} --delete {branch}`, then ask again."
            raise RemoteError("branch_rewritten", message, hint) from error
        if theirs and theirs in reflog.tips_it_had(repo, f"refs/heads/{branch}"):
            command = f"git push --force-with-lease={branch}:{theirs[:12]} {remote} {branch}"
            message = f"'{branch}' was rewritten here, and {remote} has the old commits"
            raise RemoteError(
                "branch_rewritten", message, f"Run `{command}`, then ask again."
            ) from error
        hint = f"Take them in with `git pull --rebase {remote} {branch}`, then ask again."
        raise RemoteError(error.code, error.message, hint) from error
    switching.track(repo, branch, remote)


def _write(
    ctx: Context,
    review: ReviewState,
    wanted: RequestState,
    base: str | None,
    patch: str | None,
    signed: Signed | None,
) -> ReviewState:
    writer = Writer(ctx)
    writer.establish(review, private=False)
    tips = request_tips(ctx.repo, wanted.target)
    is_rebased = base and any(ctx.repo.is_ancestor(base, tip) for tip in tips)
    event = Request(
        **writer.stamp(review.id),
        request=signed.subject if signed else random_id("q"),
        title=wanted.title,
        body=wanted.body,
        reviewers=wanted.asked,
        target=active.name_of(wanted.target),
        branch=active.name_of(wanted.branch),
        head=wanted.head,
        base=base,
        patch=patch,
        parent=wanted.parent,
        after=None if is_rebased else wanted.after,
    )
    writer.add(event, private=False)
    if signed:
        writer.state(review.id, signed)
    kept_versions.keep(ctx, wanted.head)
    writer.commit("Request a review")
    active.stay_on(ctx, review)
    return review
