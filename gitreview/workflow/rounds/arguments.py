"""Tell the revisions from the paths among a diff's arguments."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from gitreview.checkout.base import base_of
from gitreview.checkout.typed_paths import from_root
from gitreview.model import paths
from gitreview.model.comparison import Comparison
from gitreview.model.errors import InvalidInput, NotFound
from gitreview.workflow.core import active
from gitreview.workflow.core.context import Context
from gitreview.workflow.rounds import sides
from gitreview.workflow.threads import reading


def comparison(ctx: Context, words: Sequence[str], options: Comparison) -> Comparison:
    """As in git, what is before `--` is a revision and what is after it is a path."""
    before, after = list(words), list[str]()
    if is_split := "--" in before:
        before, after = before[: before.index("--")], before[before.index("--") + 1 :]
    revisions = [word for word in before if _is_revision(ctx, word)]
    if not is_split:
        revisions = [word for word in revisions if not _is_path(ctx, word, options)]
    wanted = _with_revisions(options, revisions)
    literal, patterns = [], []
    for word, is_sure in (*((w, False) for w in before if w not in revisions), *_sure(after)):
        is_pattern = word.startswith(":") or any(sign in word for sign in "*?[")
        if (is_sure and not is_pattern) or _is_path(ctx, word, wanted):
            literal.append(from_root(ctx, word))
        elif is_pattern and "\0" not in word:
            patterns.append(word)
        else:
            raise _unknown(ctx, word)
    return replace(wanted, paths=tuple(literal), patterns=tuple(patterns))


def _sure(words: list[str]) -> list[tuple[str, bool]]:
    return [(word, True) for word in words]


def _ends(word: str) -> list[str]:
    if (dots := "..." if "..." in word else "..") in word and word != "..":
        return [end or "HEAD" for end in word.split(dots, 1)]
    return [word.removesuffix("^!")]


def _is_revision(ctx: Context, word: str) -> bool:
    return not word.startswith(":") and all(map(ctx.repo.find_commit, _ends(word)))


def _with_revisions(options: Comparison, revisions: list[str]) -> Comparison:
    ends = [end for word in revisions for end in _ends(word)]
    if not ends:
        return options
    is_fork, is_commit = "..." in revisions[0], revisions[0].endswith("^!")
    if len(ends) + (options.at is not None) > 2 or (is_commit and len(ends) > 1):
        message = f"too many revisions: {' '.join(revisions)}"
        raise InvalidInput("bad_comparison", message, "Give REV, A..B or A...B, and no `--at`.")
    if is_commit and options.commit is None:
        return replace(options, commit=ends[0])
    at = ends[1] if len(ends) > 1 else options.at
    if is_fork and options.base is None:
        return replace(options, base=ends[0], at=at)
    return replace(options, start=ends[0], at=at)


def _is_path(ctx: Context, word: str, wanted: Comparison) -> bool:
    """Whether it is on disk, on either side, or where a thread or a round was."""
    repo, chosen = ctx.repo, ctx.chosen
    try:
        path = from_root(ctx, word)
    except InvalidInput:
        return False
    if not path or (ctx.tree and (ctx.tree.signature(path) or ctx.tree.is_folder(path))):
        return True
    sides.choose_review(ctx, wanted)
    review = active.with_threads(ctx, active.active(ctx))
    files = sides.new_side(ctx, review, wanted)
    ctx.chosen = chosen
    commits = [files.commit, *(each.head for each in review.versions)]
    commits += (round.event.tree for round in review.rounds)
    olds = wanted.start, wanted.base, wanted.commit and f"{files.commit}^"
    commits += (repo.find_commit(old) for old in olds if old)
    if wanted.base and files.commit and (tip := repo.find_commit(wanted.base)):
        commits.append(repo.merge_base(files.commit, tip))
    with suppress(NotFound):
        commits.append(base_of(ctx.store, review, files.commit).commit)
    discussed = (t.anchor.path for t in reading.threads_of(ctx, review) if t.anchor)
    return (
        any(repo.objects.entry(commit, paths.to_bytes(path)) for commit in commits)
        or any(paths.is_under(file, path) for file in discussed)
        or files.read(path) is not None
    )


def _unknown(ctx: Context, word: str) -> NotFound:
    from_root(ctx, word)
    if len(ends := _ends(word)) > 1 and "../" not in word:
        for end in ends:
            ctx.repo.commit(end)
    hint = "Check the spelling, or fetch it first. Paths are relative to the current folder."
    if remote := next((r for r, name, _ in ctx.repo.remote_branches if name == word), None):
        hint = f"It is known as {remote}/{word}. To review it, use `--at {word}`."
    return NotFound("unknown_revision", f"'{word}' is neither a path nor a revision here", hint)
