"""Read a policy from a commit, and find the commit that counts: the tip of a change's target."""

from functools import lru_cache
from typing import NamedTuple

from gitreview.git.branches import transfer
from gitreview.git.remote import fetch_missing
from gitreview.git.repository import Repository
from gitreview.model import limits
from gitreview.model.errors import NotFound, RepositoryError, ReviewError
from gitreview.model.state import RequestState
from gitreview.store import queries
from gitreview.workflow.core import remotes
from gitreview.workflow.core.context import Context
from gitreview.workflow.gate.rules.owners import PLACES, Owners
from gitreview.workflow.gate.rules.policy import Policy, Rules
from gitreview.workflow.gate.rules.syntax import CONFIG, SIGNERS, BadPolicy

LARGEST = 3 * limits.MIB
_policy, _owners = lru_cache(8)(Policy), lru_cache(8)(Owners)


class Protected(NamedTuple):
    branch: str
    tip: str
    policy: Policy
    rules: Rules


def policy_in(repo: Repository, commit: str) -> Policy | None:
    config = _file(repo, commit, CONFIG)
    return None if config is None else _policy(config, _file(repo, commit, SIGNERS))


def owners_in(repo: Repository, commit: str) -> Owners:
    places = (place for place in PLACES if repo.objects.blob_at(commit, place.encode()))
    return _owners(next((_file(repo, commit, place) or b"" for place in places), b""))


def check_readable(repo: Repository, commit: str) -> None:
    policy = policy_in(repo, commit)
    if policy and any(rules.code_owners for _, rules in policy.branches):
        owners_in(repo, commit)


def protection(repo: Repository, branch: str, tip: str | None) -> Protected | None:
    """What the policy at a branch's tip says of that branch."""
    policy = policy_in(repo, tip) if tip else None
    rules = policy.rules_for(branch) if policy else None
    return Protected(branch, tip, policy, rules) if tip and policy and rules else None


def _file(repo: Repository, commit: str, path: str) -> bytes | None:
    if repo.objects.tree_id(commit) is None:
        raise _missing(f"the files of {commit[:7]}")
    if (entry := repo.objects.entry(commit, path.encode())) is None:
        return None
    if entry[0] == "blob":
        fetch_missing(repo, [entry[1]])
    if entry[0] != "blob" or (repo.objects.size(entry[1]) or 0) > LARGEST:
        raise too_large(path)
    if (data := repo.objects.blob(entry[1])) is None:
        raise _missing(path)
    return data


def too_large(path: str) -> BadPolicy:
    message = f"{path} must be a file of at most {limits.size_text(LARGEST)}"
    return BadPolicy("bad_policy", message, "See `git review policy -h`.")


def _missing(what: str) -> RepositoryError:
    hint = "Fetch it, or check the repository with `git fsck`."
    return RepositoryError("missing_object", f"this clone lacks {what}", hint)


def home_of(repo: Repository, branch: str) -> str | None:
    """The remote whose copy of a branch counts."""
    home = next((name for name in repo.remotes if remotes.is_home(repo, name)), None)
    having = (name for name in repo.remotes if branch in repo.branches_on(name))
    return home or next(having, None) or next(iter(repo.remotes), None)


def tip_of(repo: Repository, branch: str) -> str | None:
    remote = home_of(repo, branch)
    return (remote and repo.branches_on(remote).get(branch)) or repo.head.branches.get(branch)


def readable_policy(repo: Repository, branch: str | None) -> Policy | None:
    """A branch's policy, or none if it cannot be read. For naming people, never for deciding."""
    tip = tip_of(repo, branch) if branch else None
    try:
        return policy_in(repo, tip) if tip else None
    except ReviewError:
        return None


def refresh(repo: Repository, branch: str) -> None:
    if remote := home_of(repo, branch):
        transfer.fetch(repo, remote, {branch})


def branch_meant(repo: Repository, given: str) -> str:
    """`origin/main` and `refs/heads/main` must not pass for branches that no policy names."""
    name = given.removeprefix("refs/heads/").removeprefix("refs/").removeprefix("remotes/")
    remote, _, rest = name.partition("/")
    if not name:
        raise no_such_target(given)
    return rest if remote in repo.remotes and rest else name


def no_such_target(branch: str) -> NotFound:
    hint = "Name the branch to merge into. `git branch -r` lists them."
    return NotFound("unknown_target", f"there is no branch '{branch}' to merge into", hint)


def bound_for(ctx: Context, request: RequestState | None) -> Protected | None:
    """As `destination`, for work that goes on even if the policy cannot be read."""
    try:
        return destination(ctx, request)
    except BadPolicy as error:
        ctx.warn(f"the target's policy cannot be read, so nothing is signed: {error.message}")
        return None


def destination(ctx: Context, request: RequestState | None) -> Protected | None:
    """The protected branch that a review's work is bound for, through its stack if it is in one."""
    repo, seen = ctx.repo, set()
    while branch := request.target if request else repo.default_branch:
        found = protection(repo, branch, tip_of(repo, branch))
        if found or request is None or request.parent is None or request.parent in seen:
            return found
        seen.add(request.parent)
        request = queries.load_header(ctx.store, request.parent).request
    return None
