"""Find the two sides of a comparison, and the files in which they differ."""

import copy
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property

from msgspec.structs import replace

from gitreview.checkout import looks, series
from gitreview.checkout.base import Base, base_of, last_pushed
from gitreview.checkout.changes import Changes, changes_of
from gitreview.checkout.files import CommitFiles, WorkFiles
from gitreview.checkout.staged import StagedFiles
from gitreview.git.trees import attributes
from gitreview.git.trees.omissions import Omission
from gitreview.git.trees.patches import Pair
from gitreview.model import paths, views
from gitreview.model.comparison import Comparison
from gitreview.model.errors import NotFound, Refused
from gitreview.model.events import Request
from gitreview.model.state import ReviewState, RoundState
from gitreview.workflow.core import active, reviewed
from gitreview.workflow.core.context import Context

Earlier = RoundState | looks.Looks
"""What the caller saw before: their last round or, until they submit one, their looks."""


def choose_review(ctx: Context, wanted: Comparison) -> Comparison:
    """Another branch brings its review, even where only one of its commits is named."""
    if wanted.commit is not None and wanted.at is None:
        wanted = replace(wanted, at=reviewed.branch_holding(ctx, wanted.commit))
    reviewed.choose_by_branch(ctx, wanted.at)
    return wanted


def new_side(ctx: Context, review: ReviewState, wanted: Comparison) -> CommitFiles:
    if wanted.staged:
        _check_checked_out(ctx, review)
        return StagedFiles(ctx)
    if wanted.versions:
        return CommitFiles(ctx, reviewed.version(ctx, _version(review, wanted.versions[1]).head))
    return reviewed.files(ctx, wanted.at if wanted.commit is None else wanted.commit)


def _check_checked_out(ctx: Context, review: ReviewState) -> None:
    if ctx.chosen is None or active.of_checkout(ctx).id in review.ids:
        return
    if review.request or review.branch not in (None, ctx.repo.head.branch):
        raise Refused(
            "not_checked_out",
            f"review '{review.name}' is not checked out here, so nothing of it is staged",
            "Leave out `--staged`, or run this where its branch is checked out.",
        )


def chosen(ctx: Context, wanted: Comparison, files: Collection[str]) -> set[str]:
    """Those of the files that a comparison's paths and patterns let through."""
    if not wanted.patterns:
        return {file for file in files if paths.is_under(file, *wanted.paths or [""])}
    named = (f":(top,literal){paths.to_native(path)}" for path in wanted.paths)
    return attributes.matching(ctx.repo, files, [*named, *wanted.patterns])


class Sides:
    def __init__(
        self,
        ctx: Context,
        review: ReviewState,
        wanted: Comparison,
        changes: Changes,
        earlier: Earlier,
    ) -> None:
        self._ctx, self._review, self._wanted = ctx, review, wanted
        start = earlier if wanted.since_last else None
        self.since = start if isinstance(start, RoundState) else None
        self.since_look = start.before(changes.tree) if isinstance(start, looks.Looks) else None
        self.trees, self.files, self.tree = changes.trees, changes.files, changes.tree
        self.whole = changes
        """The review's changes, of which one commit is only a part."""
        if wanted.commit is not None:
            self.whole = Changes(ctx, review, self.trees, reviewed.files(ctx, wanted.at))
        self.own_base: Base | None = None
        # A shallow clone may lack it, which matters only if it is a side.
        with suppress(NotFound):
            self.own_base = self.whole.base
        if wanted.base is not None:
            self.whole.base = self._fork_from(wanted.base)
        elif wanted.start is not None:
            self.whole.base = Base(ctx.repo.commit(wanted.start), True)
        elif wanted.versions:
            self.whole.base = Base(self._base_of(_version(review, wanted.versions[1])), True)

    @cached_property
    def base(self) -> Base:
        wanted = self._wanted
        if wanted.commit is not None:
            return Base(self._parent(), True)
        if wanted.staged and wanted.base is None and wanted.start is None and not wanted.since_last:
            return Base(self.files.commit, False)
        return self.whole.base

    @cached_property
    def commits(self) -> list[views.Commit]:
        try:
            start = self._pushed[1] if self._pushed else self.whole.base.commit
        except NotFound:
            return []
        return series.between(self._ctx.repo, start, self.whole.files.commit)

    @cached_property
    def _pushed(self) -> tuple[str, str] | None:
        return last_pushed(self._ctx.repo, self.whole.base, self.whole.files.commit)

    @property
    def shows_the_end(self) -> bool:
        """False for a commit that later ones follow."""
        return self.files.commit == self.whole.files.commit

    @property
    def commit(self) -> views.Commit | None:
        id = self.files.commit if self._wanted.commit is not None else None
        return series.one(self._ctx.repo, id) if id else None

    def compare(self, asked_for: Collection[str]) -> tuple[list[Pair], list[Omission]]:
        """The one list of changed files, for whoever shows them, and what it lacks."""
        omissions = [Omission(self.base.doubt)] if self.base.doubt else []
        start = self._old_tree(omissions)
        omissions += map(Omission, self._advice())
        if isinstance(self.files, WorkFiles):
            omissions += self.trees.left_out_of(self.tree, self.files.tree)
        elif isinstance(self.files, StagedFiles):
            omissions += (Omission("In conflict, so not staged", p) for p in self.files.conflicts)
        pairs = self.trees.compare(start, self.tree)
        named = {*(e.path for p in pairs for e in p.entries), *(o.path or "" for o in omissions)}
        kept = chosen(self._ctx, self._wanted, named)
        pairs = [pair for pair in pairs if any(entry.path in kept for entry in pair.entries)]
        kept |= {pair.path for pair in pairs}
        return self._marked(pairs, asked_for), [
            o for o in omissions if not o.path or o.path in kept
        ]

    def _advice(self) -> Iterator[str]:
        """Where the caller most likely meant to see something else."""
        repo, wanted = self._ctx.repo, self._wanted
        if wanted.is_a_look and not (self.since or self.since_look) and self._pushed:
            name, number = self._pushed[0], len(self.commits)
            what = "1 commit that is" if number == 1 else f"{number} commits that are"
            yield f"To include {what} not pushed yet, add `--base {name}`."
        if not isinstance(self.files, WorkFiles):
            return
        other = wanted.start
        if other and repo.head.branch == repo.default_branch:
            branch = repo.branch_named(other)
        else:
            other = branch = self._review.branch if self._ctx.chosen and wanted.is_a_look else None
        tips = repo.tips_of(branch) if branch and branch != repo.head.branch else []
        if tips and not repo.is_ancestor(tips[0], "HEAD"):
            yield f"This is your work tree. To review {branch}, use `--at {other}`."

    def _marked(self, pairs: list[Pair], asked_for: Collection[str]) -> list[Pair]:
        """By the attributes from before the review, so that a change cannot hide itself."""
        regular = {e.path for pair in pairs for e in pair.entries if e.mode.startswith("100")}
        marks = attributes.marks_in(self._ctx.repo, (self.own_base or self.base).commit, regular)
        found, unmarked = [], attributes.Marks()
        for pair in pairs:
            said = [
                marks.get(entry.path, unmarked) if entry.mode.startswith("100") else unmarked
                for entry in pair.entries
            ]
            kinds = {each.kind for each in said}
            kind = "binary" if "binary" in kinds else kinds.pop() if len(kinds) == 1 else None
            if kind == "binary" and pair.path in asked_for:
                kind = None
            # A file that is renamed into a marked place is not itself noise.
            generated = all(each.generated for each in said)
            textconv = said[-1].textconv if self._wanted.textconv else None
            found.append(pair._replace(marked=kind, generated=generated, textconv=textconv))
        return found

    def _old_tree(self, omissions: list[Omission]) -> str:
        if self._wanted.versions:
            first = _version(self._review, self._wanted.versions[0])
            commits = reviewed.version(self._ctx, first.head), self._base_of(first)
            work, base = map(self.trees.tree_of, commits)
            self.trees.changes(base, work)
            tree, is_clean = self.trees.replay(work, base, self.whole.base_tree)
            if not is_clean:
                omissions.append(Omission("Where the rebase met a conflict, the new base is shown"))
            return tree
        if self.since_look:
            if seen := looks.as_seen(self.whole, self.since_look):
                reason = "Compared with the commit, as the version that you saw was not kept"
                omissions += (Omission(reason, path) for path in seen.lost)
                return seen.tree
            self.since_look = None
        if self.since is None:
            return self.trees.tree_of(self.base.commit)
        seen = self.whole.as_seen(self.since.event)
        if (seen is None or seen.lost) and self.whole.is_unchanged_since(self.since.event):
            return self.tree
        if seen is None:
            raise NotFound(
                "round_unavailable",
                "this clone lacks the code of your last round, which was made elsewhere or pruned",
                "See all the changes with `git review diff`.",
            )
        reason = "Compared with the base, as your last round's version is gone"
        omissions += (Omission(reason, path) for path in seen.lost)
        return seen.tree

    def _fork_from(self, revision: str) -> Base:
        """As `start --base` would have it."""
        self._ctx.repo.commit(revision)
        review = copy.copy(self._review)
        review.base, review.request = revision, None
        return base_of(self._ctx.store, review, self.whole.files.commit)

    def _base_of(self, version: Request) -> str | None:
        if version.base and self._ctx.repo.objects.has(version.base):
            return version.base
        return base_of(self._ctx.store, self._review, version.head).commit

    def _parent(self) -> str | None:
        repo, commit = self._ctx.repo, self.files.commit or ""
        header = repo.git.run("cat-file", "commit", commit).split(b"\n")[1]
        if not header.startswith(b"parent "):
            return None
        if not repo.objects.has(parent := header.split()[1].decode()):
            message = f"this clone lacks the parent of {commit[:7]}"
            raise NotFound("no_base", message, "Fetch more history: `git fetch --deepen=1`.")
        return parent


@contextmanager
def sides_of(
    ctx: Context,
    review: ReviewState,
    wanted: Comparison,
    files: CommitFiles,
    earlier: Earlier,
) -> Iterator[Sides]:
    with changes_of(ctx, review, files) as changes:
        yield Sides(ctx, review, wanted, changes, earlier)


def versions_of(review: ReviewState) -> list[views.RequestVersion]:
    return [
        views.RequestVersion(number, version.head, version.base, version.ts)
        for number, version in enumerate(review.versions, 1)
    ]


def _version(review: ReviewState, number: int) -> Request:
    if 1 <= number <= (last := len(review.versions)):
        return review.versions[number - 1]
    hint = f"Its versions are 1 to {last}." if last > 1 else "It has only version 1."
    raise NotFound(
        "unknown_version",
        f"review '{review.name}' has no version {number}",
        hint if last else "Each `git review request` makes one, and it has had none.",
    )
