"""Turn folded state into the views that callers get."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from gitreview.anchor.types import Placement
from gitreview.checkout.base import base_of
from gitreview.checkout.files import CommitFiles, current_files
from gitreview.checkout.placing import place
from gitreview.model import suggestion, views
from gitreview.model.errors import NotFound
from gitreview.model.events import Anchor, Dismiss, Fix, Outcome
from gitreview.model.state import CommentState, RequestState, ReviewState, RoundState, ThreadState
from gitreview.model.text import CONTEXT_LINES, LINE_CHARS, snapshot_of
from gitreview.store import queries
from gitreview.workflow.core import reviewed
from gitreview.workflow.core.context import Context


def threads(
    ctx: Context,
    states: Sequence[ThreadState],
    files: CommitFiles | None = None,
    tip: str | None = None,
) -> list[views.Thread]:
    """`tip` is the review's last commit, if the files are an earlier one's."""
    reviews = {id: queries.load_header(ctx.store, id) for id in {t.review for t in states}}
    files = files or _files_for(ctx, list(reviews.values()))
    found = placements(ctx, [t for t in states if t.anchor and t.anchor.side == "new"], files)
    where = dict.fromkeys(found, files)
    for id, review in reviews.items():
        if old := [t for t in states if t.review == id and t.anchor and t.anchor.side == "old"]:
            base = _base_files(ctx, review, files)
            on_base = {t: p for t, p in placements(ctx, old, base).items() if p.state != "outdated"}
            found |= on_base
            where |= dict.fromkeys(on_base, base)
    made = [
        _thread(ctx, state, reviews[state.review].name, found.get(state.id), where.get(state.id))
        for state in states
    ]
    if not any(state.commit for state in states):
        return made
    from gitreview.checkout.messages import Messages

    messages = {id: Messages(ctx.store, each, tip or files.commit) for id, each in reviews.items()}
    return [
        messages[t.review].placed(view, t.commit) if t.commit else view
        for t, view in zip(states, made, strict=True)
    ]


def files_for(ctx: Context, states: Sequence[ThreadState]) -> CommitFiles:
    ids = {thread.review for thread in states}
    return _files_for(ctx, [queries.load_header(ctx.store, id) for id in ids])


def _files_for(ctx: Context, reviews: Sequence[ReviewState]) -> CommitFiles:
    """A thread that is named by its id shows in its own branch, wherever the caller is."""
    with suppress(NotFound):
        if len(reviews) == 1 and not reviews[0].merged:
            return reviewed.files_of(ctx, reviews[0])
    return current_files(ctx)


def reloaded(
    ctx: Context, ids: Collection[str], files: CommitFiles | None = None
) -> list[views.Thread]:
    """Threads as a write has left them, in the order asked for. Repeats share one view."""
    states = {state.id: state for state in queries.load_threads(ctx.store, set(ids))}
    made = threads(ctx, [states[id] for id in dict.fromkeys(ids)], files)
    by_id = {view.id: view for view in made}
    return [by_id[id] for id in ids]


def placements(
    ctx: Context, states: Sequence[ThreadState], files: CommitFiles
) -> dict[str, Placement]:
    """Where each thread is. Code rewritten past recognition is followed on from its fix."""
    first = place(ctx, files, {t.anchor for t in states if t.anchor})
    found = {t.id: first[t.anchor] for t in states if t.anchor}
    fixes = {
        t.id: t.fix.anchor
        for t in states
        if t.anchor and t.fix and t.fix.anchor and found[t.id].state == "outdated"
    }
    second = place(ctx, files, set(fixes.values()))
    for id, anchor in fixes.items():
        found[id] = second[anchor]
        if found[id].state != "outdated":
            found[id] = found[id]._replace(state="edited" if anchor.lines else "moved")
    return found


def has_changed(state: ThreadState, found: Placement, files: CommitFiles) -> bool:
    """Whether the thread's own lines differ from those it was opened on."""
    first, anchor = state.opening.anchor, state.anchor
    if first is None or anchor is None or anchor.side == "old":
        return False
    if found.state in ("edited", "outdated"):
        return True
    if anchor.lines:
        return first.lines is not None and first.snapshot != anchor.snapshot
    return anchor.blob is not None and not files.has_text_of(found.path, anchor.blob)


def suggested(ctx: Context, state: ThreadState) -> tuple[CommentState, list[str]] | None:
    """The latest suggestion in a thread on lines."""
    if state.anchor and state.anchor.lines and state.anchor.side == "new":
        for said in filter(ctx.may_see, reversed(state.comments)):
            if (lines := suggestion.parse(said.body)) is not None:
                return said, lines
    return None


def round(state: RoundState) -> views.Round:
    event, author = state.event, state.event.author
    return views.Round(
        id=event.round,
        author=author.name,
        email=author.email,
        agent=author.agent,
        verdict=event.verdict,
        body=event.body,
        created_at=event.ts,
        head=event.head,
        comments=list(event.comments),
        private=state.private,
    )


def review(summary: queries.Summary, active: bool) -> views.Review:
    return views.Review(
        id=summary.id,
        name=summary.name,
        generation=summary.generation,
        state=summary.phase,
        open=summary.open,
        resolved=summary.resolved,
        base=summary.base,
        pull=summary.pull,
        private=summary.private,
        active=active,
        created_at=summary.created,
        request=_request(summary.request) if summary.request else None,
        merged_as=summary.merged.commit if summary.merged else None,
    )


def _request(state: RequestState) -> views.Request:
    return views.Request(
        author=state.author.name,
        email=state.author.email,
        title=state.title,
        body=state.body,
        target=state.target,
        branch=state.branch,
        head=state.head,
        version=state.version,
        reviewers=[views.Reviewer(each.person, each.state) for each in state.reviewers],
    )


def _base_files(ctx: Context, state: ReviewState, files: CommitFiles) -> CommitFiles:
    with suppress(NotFound):
        return CommitFiles(ctx, base_of(ctx.store, state, files.commit).commit)
    return CommitFiles(ctx, None)


def _thread(
    ctx: Context,
    state: ThreadState,
    review: str,
    found: Placement | None,
    files: CommitFiles | None,
) -> views.Thread:
    opening, anchor = state.opening, state.anchor
    comments = list(filter(ctx.may_see, state.comments))
    code = context = None
    changed = False
    if found and files:
        changed = has_changed(state, found, files)
        if found.lines and found.state != "outdated":
            lines = files.lines(found.path)
            code = snapshot_of(lines[found.lines[0] - 1 : found.lines[1]])
            context = _surroundings(lines, *found.lines)
    elif anchor:
        # Old lines that the base no longer has stay on the version that they were read in.
        found = Placement("exact", anchor.path, anchor.lines)
        code = anchor.snapshot if anchor.lines else None
    outcome = state.outcome.outcome if state.outcome else None
    fix = state.outcome.fix if state.outcome else None
    changed = changed or bool(fix and fix.changed)
    is_idle = outcome == "addressed" and anchor is not None and anchor.side == "new" and not changed
    nearby = None
    if is_idle and anchor and anchor.lines and found and found.lines and files:
        from gitreview.checkout.nearby import change_near

        now = files.lines(found.path), *found.lines
        nearby = change_near(files, anchor, fix.anchor if fix else None, now)
    replacement = suggested(ctx, state)
    original = _version(opening.anchor) if opening.anchor else None
    return views.Thread(
        id=state.id,
        review=review,
        file=found.path if found else None,
        range=views.Range(*found.lines) if found and found.lines else None,
        side=anchor.side if anchor else "new",
        anchor=found.state if found else "exact",
        original=original,
        snapshot=original.snapshot if original else None,
        code=code,
        context=context,
        fix=_fixed(fix) if fix else None,
        status="resolved" if state.resolved else "open",
        outcome=outcome,
        waiting_on=state.waiting_on,
        code_changed=changed,
        addressed_without_change=is_idle,
        unseen=list(state.unseen),
        suggestion=None if replacement is None else "\n".join(replacement[1]),
        source=state.source,
        priority=opening.priority,
        key=opening.key,
        url=opening.fact("url"),
        private=state.private,
        draft=state.draft,
        created_at=opening.ts,
        body=comments[0].body if comments else "",
        comments=list(map(comment, comments)),
        blocking=not opening.nit,
        nearby=nearby,
    )


def _surroundings(lines: Sequence[str], start: int, end: int) -> views.Surroundings:
    before = lines[max(0, start - 1 - CONTEXT_LINES) : start - 1]
    after = lines[end : end + CONTEXT_LINES]
    return views.Surroundings([b[:LINE_CHARS] for b in before], [a[:LINE_CHARS] for a in after])


def _version(anchor: Anchor) -> views.Version:
    lines = views.Range(*anchor.lines) if anchor.lines else None
    snapshot = anchor.snapshot if lines else None
    return views.Version(anchor.path, lines, anchor.blob, anchor.commit, snapshot)


def _fixed(fix: Fix) -> views.Version:
    return _version(fix.anchor) if fix.anchor else views.Version(None, None, None, fix.commit, None)


def comment(state: CommentState) -> views.Comment:
    event = state.entry.event
    return views.Comment(
        id=state.id,
        author=state.author.name,
        email=state.author.email,
        agent=state.author.agent,
        body=state.body,
        created_at=event.ts,
        edited_at=state.edited,
        outcome=event.outcome if isinstance(event, Outcome) else None,
        private=state.private,
        draft=state.draft,
        on_github=state.remote is not None and state.remote.system == "github",
        edited_by=_other_editor(state),
    )


def _other_editor(state: CommentState) -> str | None:
    if (by := state.editor) is None or by.participant == state.author.participant:
        return None
    return f"{by.agent} (for {by.name})" if by.agent else by.name


def dismissal(event: Dismiss) -> views.Dismissal:
    by = event.author
    return views.Dismissal(event.round, by.name, by.email, event.person, event.body, event.ts)
