"""Write a policy's files in the work tree, and explain them."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from gitreview.git import signatures
from gitreview.inputs import text
from gitreview.model import views
from gitreview.model.errors import InvalidInput, NotFound, Refused
from gitreview.store.files import replace_file
from gitreview.workflow.core.context import Context
from gitreview.workflow.gate import policies
from gitreview.workflow.gate.rules import syntax
from gitreview.workflow.gate.rules.owners import PLACES, Owners
from gitreview.workflow.gate.rules.policy import Policy, Rules
from gitreview.workflow.gate.rules.syntax import CONFIG, SIGNERS, BadPolicy

_TEMPLATE = """\
# The rules for changing a branch. `git review policy` explains and checks them.
[branch "{branch}"]
    approvals = 1
    codeOwners = false
    signed = true
    selfApproval = false
"""
_ADD = "Add people with `git review policy add EMAIL KEYFILE`."
_COPY_AGAIN = "Copy the whole line of the file that ends in `.pub`."


def init(ctx: Context) -> views.Policy:
    root, repo = _root(ctx), ctx.repo
    if (root / CONFIG).exists():
        hint = "Edit it, or add a person with `git review policy add EMAIL KEYFILE`."
        raise Refused("policy_exists", f"there is a {CONFIG} already", hint)
    if (key := signatures.signing_key(repo)) is None:
        hint = (
            "Run `git config --global review.signingKey ~/.ssh/id_ed25519`, with your own key. "
            "`ssh-keygen -t ed25519` makes one."
        )
        raise NotFound("no_signing_key", "you have no signing key", hint)
    branch = (repo.default_branch or repo.head.branch or "main").replace('"', '\\"')
    _add(root, ctx.author.email, signatures.public_half(repo, key), key)
    replace_file(root / CONFIG, _TEMPLATE.format(branch=branch).encode())
    return explain(ctx)


def add(ctx: Context, email: str, key_file: str) -> views.Policy:
    if not ((root := _root(ctx)) / CONFIG).exists():
        raise NotFound("no_policy", f"there is no {CONFIG} here", "Run `git review policy init`.")
    Policy(_read(root, CONFIG) or b"", b"")
    _add(root, email.strip(), text.read_bytes(key_file), text.label(key_file))
    return explain(ctx)


def _root(ctx: Context) -> Path:
    ctx.require_tree("Run this in a clone that has one.")
    return ctx.repo.git.folder


def _read(root: Path, name: str) -> bytes | None:
    file = root / name
    if not (file.is_symlink() or file.exists()):
        return None
    if file.is_symlink() or not file.is_file() or file.stat().st_size > policies.LARGEST:
        raise policies.too_large(name)
    return file.read_bytes()


def _add(root: Path, email: str, given: bytes, source: str) -> None:
    if not syntax.is_email(email):
        raise InvalidInput("bad_email", f"'{email}' is no email address", _ADD)
    keys = [syntax.public_key(line) for _, line in syntax.lines_of(given)]
    if not keys or None in keys:
        hint = "Give the file that ends in `.pub`, and never the private key."
        raise InvalidInput("bad_key", f"{source} is no SSH public key", hint)
    if not all(key and syntax.is_whole(key) for key in keys):
        raise InvalidInput("bad_key", f"the key in {source} is cut short", _COPY_AGAIN)
    data = _read(root, SIGNERS) or b""
    holders = {(signer.key, signer.email) for signer in syntax.signers(data)}
    new = [key for key in dict.fromkeys(keys) if (key, email.lower()) not in holders]
    if others := sorted(holder for key, holder in holders if key in new):
        hint = f'If they are one person, give [person "{others[0]}"] an alias in {CONFIG}.'
        raise Refused("key_taken", f"that key is listed for {others[0]}", hint)
    lines = [*text.decode(data).splitlines(), *(f"{email} {key}" for key in new)]
    if new:
        replace_file(
            root / SIGNERS, "".join(f"{line}\n" for line in lines).encode(errors="replace")
        )


def explain(ctx: Context) -> views.Policy:
    """Of the work tree's files if it has any, else of the default branch's."""
    repo, root, default = ctx.repo, ctx.repo.root, ctx.repo.default_branch
    tip = policies.tip_of(repo, default) if default else None
    if root and (config := _read(root, CONFIG)) is not None:
        source, policy = "work tree", Policy(config, _read(root, SIGNERS))
        places = (place for place in PLACES if (root / place).is_file())
        owners = Owners(next((_read(root, place) or b"" for place in places), b""))
    elif tip and default and (found := policies.policy_in(repo, tip)):
        source, policy, owners = default, found, policies.owners_in(repo, tip)
    else:
        return views.Policy("", False, [], [], {}, [])
    in_force = None
    with suppress(BadPolicy):
        in_force = policies.policy_in(repo, tip) if tip else None
    warnings = [*_unsatisfiable(policy, owners), *_unprotected(ctx, policy, in_force)]
    return views.Policy(
        source=source,
        in_force=in_force is not None and vars(in_force) == vars(policy),
        branches=[views.BranchRules(pattern, *rules) for pattern, rules in policy.branches],
        people=sorted(policy.listed),
        teams=policy.teams,
        warnings=[views.Finding(code, "warning", *rest) for code, *rest in dict.fromkeys(warnings)],
    )


def _unsatisfiable(policy: Policy, owners: Owners) -> Iterator[tuple[str, str, str]]:
    listed = policy.listed
    for email, key, _ in policy.signers:
        if not syntax.is_whole(key):
            yield "bad_key", f"a key of {email} in {SIGNERS} is cut short", _COPY_AGAIN
    for pattern, own in policy.branches:
        rules = policy.rules_for(pattern) or own
        needed = rules.approvals + (not rules.self_approval)
        if rules.signed and len(listed) < needed:
            message = (
                f"nothing could land on '{pattern}': too few people ({len(listed)} of {needed})"
            )
            yield "too_few_people", message, _ADD
        if rules.code_owners:
            yield from _unowned(policy, rules, owners)


def _unowned(policy: Policy, rules: Rules, owners: Owners) -> Iterator[tuple[str, str, str]]:
    if not owners.entries:
        yield "no_owners", "codeOwners is on, and no CODEOWNERS has a line", f"Write {PLACES[0]}."
    for line in owners.skipped:
        message = f"CODEOWNERS, line {line}, is invalid and is skipped"
        yield "bad_owners", message, "Give a pattern, then @names or emails."
    for line, _, names in (entry for entry in owners.entries if entry.owners):
        people = set[str]().union(*map(policy.named, names))
        able = people & policy.listed if rules.signed else people
        where = f"CODEOWNERS, line {line}"
        if not able:
            hint = f"Give their keys, and a team or login for each @name in {CONFIG}."
            yield "unknown_owners", f"{where}: none of {' '.join(names)} can approve", hint
        elif len(able) == 1 and not rules.self_approval:
            message = f"{where}: {min(able)} is the only owner, so cannot request a change there"
            yield "sole_owner", message, "Name a second owner."


def _unprotected(
    ctx: Context, policy: Policy, in_force: Policy | None
) -> Iterator[tuple[str, str, str]]:
    """Each branch goes by the policy at its own tip."""
    repo = ctx.repo
    if repo.default_branch and not policy.rules_for(repo.default_branch):
        message = f"no section protects '{repo.default_branch}', the default branch"
        yield "unprotected", message, f'Add [branch "{repo.default_branch}"] to {CONFIG}.'
    for _, branch, tip in repo.remote_branches if in_force else ():
        with suppress(BadPolicy):
            is_meant = in_force and in_force.rules_for(branch)
            if is_meant and not policies.protection(repo, branch, tip):
                message = f"'{branch}' is not protected, as its own tip has no policy that says so"
                yield "unprotected", message, "Commit the policy's files on that branch too."
