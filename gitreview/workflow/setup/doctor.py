"""Check the store and the set-up around it."""

import shutil
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from pathlib import Path

from gitreview.checkout import looks
from gitreview.checkout.changes import manifest_of
from gitreview.git.refs import read_refs
from gitreview.model.state import ReviewState
from gitreview.model.views import Diagnosis, Finding
from gitreview.store import copies, queries
from gitreview.store.index.database import Index
from gitreview.workflow.core.context import Context
from gitreview.workflow.setup import enrolling

_OLDEST_GIT = (2, 39)
_KEPT = "They are kept and passed on, and left out of every view."
_FLAWS = {
    "malformed": ("are malformed", _KEPT),
    "oversized": ("are over the size limit", _KEPT),
    "unknown": ("are of a kind or version unknown to this release", "Upgrade to read them."),
    "missing": ("have not been downloaded", "Run `git review fetch`."),
}


def prune(ctx: Context) -> int:
    """Drop the copies of files that no open review or thread needs. Returns the bytes freed."""
    with ctx.store.writing():
        reviews = list(queries.load_reviews(ctx.store, ctx.store.query(Index.reviews)))
        ended = [id for _, review in reviews if review.phase != "open" for id in review.ids]
        needed = {blob for _, review in reviews for blob in _needed(ctx, review) if blob}
        return copies.prune(ctx.store, needed) + looks.drop(ctx.repo.common_dir, ended)


def _needed(ctx: Context, review: ReviewState) -> Iterator[str | None]:
    is_open = review.phase == "open"
    for thread in review.threads:
        if is_open or thread.needs_attention:
            anchors = thread.anchor, thread.opening.anchor, thread.fix and thread.fix.anchor
            yield from (anchor.blob for anchor in anchors if anchor)
    latest = {round.event.author.participant: round for round in review.rounds}
    for round in (*latest.values(), *review.verdicts()) if is_open else ():
        yield round.event.manifest
        changes = manifest_of(ctx.store, round.event) or ()
        yield from (entry.id for change in changes for entry in change if entry)


def without_the_store(ctx: Context) -> Diagnosis | None:
    """What can be told if the store cannot be opened. It writes nothing."""
    if (error := ctx.store.private.mismatch()) is None:
        return None
    log = ctx.store.log
    tip = log.tips().ref
    return Diagnosis(
        ok=False,
        events=len(log.notes.events(tip)) if tip else 0,
        private_events=0,
        malformed=0,
        oversized=0,
        unknown=0,
        missing=0,
        foreign=log.notes.count_foreign(tip),
        findings=[Finding(error.code, "error", error.message, error.hint), *_machine(ctx)],
        copied_bytes=0,
        pruned_bytes=0,
    )


def diagnose(ctx: Context, pruned: int = 0) -> Diagnosis:
    store = ctx.store
    if not store.query(Index.is_sound):
        store.rebuild_index()
    counts = store.query(Index.counts)
    foreign = store.log.notes.count_foreign(store.tips.ref)
    findings = [*_stored(ctx, counts, foreign), *_refs(ctx), *_machine(ctx)]
    return Diagnosis(
        ok=all(finding.level != "error" for finding in findings),
        events=counts.get("shared", 0),
        private_events=counts.get("private", 0),
        malformed=counts.get("malformed", 0),
        oversized=counts.get("oversized", 0),
        unknown=counts.get("unknown", 0),
        missing=counts.get("missing", 0),
        foreign=foreign,
        findings=findings,
        copied_bytes=sum(copies.sizes(store).values()),
        pruned_bytes=pruned,
    )


def _stored(ctx: Context, counts: Mapping[str, int], foreign: int) -> Iterator[Finding]:
    for flaw, (what, hint) in _FLAWS.items():
        if count := counts.get(flaw):
            yield Finding(f"{flaw}_events", "warning", f"events that {what}: {count}", hint)
    if foreign:
        message = f"notes of other tools on {ctx.store.log.ref}: {foreign}"
        yield Finding("foreign_notes", "note", message, "They are kept byte for byte.")


def _refs(ctx: Context) -> Iterator[Finding]:
    repo, log = ctx.repo, ctx.store.log
    for ref in read_refs(repo.git, f"{log.ref}/"):
        yield Finding(
            "ref_clash",
            "error",
            f"{ref} keeps {log.ref} from being made",
            "Set `review.notesRef` to another ref, in every clone.",
        )
    for remote in repo.remotes:
        for refspec in repo.config.get(f"remote.{remote}.fetch", ()):
            if fnmatchcase(log.ref, refspec.partition(":")[2]):
                yield Finding(
                    "overwriting_refspec",
                    "warning",
                    f"remote.{remote}.fetch has {refspec}, which fetches straight onto {log.ref}",
                    "Unpushed events are put back after each fetch. To avoid that, replace it "
                    "with the refspec of `git review init`.",
                )
    for remote in repo.lost_heads():
        yield Finding(
            "dangling_head",
            "warning",
            f"{remote}/HEAD names {repo.head_of(remote)}, which is gone, so the base is a guess",
            f"Run `git remote set-head {remote} --auto`.",
        )
    if enrolling.pushed_to(repo) and not enrolling.has_hook(repo):
        yield Finding(
            "hook_missing",
            "warning",
            "the pre-push hook is gone, so `git push` does not send reviews",
            "Run `git review init --push`.",
        )
    if repo.remotes and not log.enrolled():
        yield Finding(
            "not_enrolled",
            "note",
            "plain `git fetch` does not bring reviews",
            "Run `git review init`, or go on using `git review fetch`.",
        )


def _machine(ctx: Context) -> Iterator[Finding]:
    if not (ctx.caller.name and ctx.caller.email):
        yield Finding(
            "no_identity",
            "error",
            "git does not know your name and email, so you can only read",
            "Set user.name and user.email with `git config`.",
        )
    if ctx.repo.git_version() < _OLDEST_GIT:
        yield Finding("old_git", "error", "git is older than 2.39", "Upgrade git.")
    program = shutil.which("git-review")
    if program and b"gitreview" not in Path(program).read_bytes():
        yield Finding(
            "other_git_review",
            "note",
            f"`git review` runs {program}, which may be Gerrit's client",
            "Type `gitreview` instead: it is the same program as ours.",
        )
