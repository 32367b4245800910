"""A veto holds up only what lands after it was sent, which may be long after it was signed.

So if the target has moved by then, its giver signs a postscript that names the tip of that time.
"""

from contextlib import suppress

from msgspec.structs import replace

from gitreview.model.errors import RepositoryError
from gitreview.workflow.core.context import Context
from gitreview.workflow.core.writer import Writer
from gitreview.workflow.gate import signing
from gitreview.workflow.gate.rules.statements import Filed, statements_in
from gitreview.workflow.gate.rules.syntax import BadPolicy


def add_postscripts(ctx: Context, remote: str, texts: set[str]) -> None:
    """Between a fetch and the first push of these vetoes, which nothing here prevents."""
    for veto in (each for each in _lacking(ctx, remote) if each.text in texts):
        terms = signing.on_latest_tip(ctx, replace(veto.terms, replaces=(veto.id,)))
        if terms.tip == veto.terms.tip or terms.signer != ctx.caller.person:
            continue
        moved = f"'{terms.target}' has moved since the request for changes, which was not pushed"
        signed = None
        if ctx.may_sign and not ctx.caller.agent:
            ctx.warn(f"{moved}, so it is dated again")
            with suppress(RepositoryError, BadPolicy):
                signed = signing.sign(ctx, terms)
        if signed is None:
            ctx.warn(f"{moved}. If the change has landed, `git review verify` will report it")
            continue
        with ctx.store.writing():
            writer = Writer(ctx)
            writer.state(terms.review, signed)
            writer.commit("Date a request for changes")


def _lacking(ctx: Context, remote: str) -> list[Filed]:
    """Plain git may have sent a veto, and then it keeps its date."""
    store = ctx.store
    lacking = store.log.notes.compare(store.tips.ref, store.tips.remotes.get(remote))[0].events
    rows = store.query(lambda index: index.about(lacking))
    return statements_in(store.read([(id, False) for id, op, *_ in rows if op == "statement"]))
