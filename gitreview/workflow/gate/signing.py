"""Make a statement. This is the only way to a signature, for every front end."""

from collections.abc import Iterable
from contextlib import suppress

from msgspec.structs import replace

from gitreview.git import signatures
from gitreview.git.branches.ancestry import Ancestry
from gitreview.model.errors import RemoteError
from gitreview.model.events import Signed
from gitreview.workflow.core.context import Context
from gitreview.workflow.gate import policies
from gitreview.workflow.gate.judging import keys_for
from gitreview.workflow.gate.policies import Protected
from gitreview.workflow.gate.rules.statements import NAMESPACE, Kind, Terms
from gitreview.workflow.gate.rules.syntax import SIGNERS

_NOUNS = {
    "request": "request",
    "approve": "approval",
    "request_changes": "request for changes",
    "dismiss": "dismissal",
}


def terms_of(
    ctx: Context,
    kind: Kind,
    review: str,
    subject: str,
    target: Protected,
    *,
    base: str,
    commit: str,
    replaces: Iterable[str] = (),
) -> Terms:
    return Terms(
        kind=kind,
        signer=ctx.author.person,
        agent=ctx.author.agent,
        review=review,
        subject=subject,
        target=target.branch,
        tip=target.tip,
        base=base,
        commit=commit,
        tree=Ancestry(ctx.repo).commits("--no-walk", commit)[0].tree,
        replaces=tuple(sorted(set(replaces))),
    )


def on_latest_tip(ctx: Context, terms: Terms) -> Terms:
    """The tip dates a statement. With an old one, `verify` would take a late veto as ignored."""
    with suppress(RemoteError):
        policies.refresh(ctx.repo, terms.target)
    return replace(terms, tip=policies.tip_of(ctx.repo, terms.target) or terms.tip)


def sign(ctx: Context, terms: Terms, may_prompt: bool = True) -> Signed | None:
    """It may wait for a passphrase or a touch, so the caller holds no lock.

    None if there is no way to sign. Whatever will not count is said at once.
    """
    repo, text = ctx.repo, terms.text()
    target = policies.protection(repo, terms.target, terms.tip)
    if not (target and target.rules.signed):
        return Signed(terms.subject, terms.commit, text)
    in_vain = f"this {_NOUNS[terms.kind]} will not count for '{terms.target}'"
    if not ctx.may_sign:
        ctx.warn(f"{in_vain}, as nothing is signed where an agent started the program")
        return None
    if (key := signatures.signing_key(repo)) is None:
        cure = "Run `git config --global review.signingKey ~/.ssh/id_ed25519`, with your key"
        ctx.warn(f"{in_vain}, as you have no signing key. {cure}, and give it again")
        return None
    signature = signatures.sign(repo, key, NAMESPACE, text, may_prompt and ctx.may_prompt)
    keys = keys_for(target.policy, terms.signer)
    if not signatures.is_signed_by(keys, NAMESPACE, text, signature):
        cure = f"`git review policy add {terms.signer} KEYFILE` adds it, in a reviewed change"
        ctx.warn(f"{in_vain}, as {SIGNERS} there does not list your key. {cure}")
    return Signed(terms.subject, terms.commit, text, signature)
