"""What a diff compares. With nothing said, that is all of the review."""

from msgspec import Struct

from gitreview.model.errors import InvalidInput

_MOST_CONTEXT = 1_000_000_000


class Comparison(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Revisions are kept as they were typed, so that a view of a branch follows that branch."""

    at: str | None = None
    """The review's code is this commit's, and not the work tree's. The B of `A..B`."""
    base: str | None = None
    """Begin where the work left this revision. The A of `A...B`."""
    start: str | None = None
    """Begin at this very revision. The A of `A..B`."""
    staged: bool = False
    since_last: bool = False
    commit: str | None = None
    """One commit, against its first parent."""
    versions: tuple[int, int] | None = None
    """Two versions of the request, counted from 1."""
    ignore_space: bool = False
    context: int = 3
    textconv: bool = True
    paths: tuple[str, ...] = ()
    """Only these files and folders, named from the root."""
    patterns: tuple[str, ...] = ()
    """Git's pathspecs, which are relative to the current folder."""

    def __post_init__(self) -> None:
        if not 0 <= self.context <= _MOST_CONTEXT:
            message = f"{self.context} is no number of context lines"
            raise InvalidInput("bad_comparison", message, "Give 0 or more, as in `-U 10`.")
        starts = {
            "--since-last": self.since_last,
            "--commit": self.commit is not None,
            "--versions": self.versions,
            "a revision": self.start is not None,
        }
        ends = {"--staged": self.staged, "--versions": self.versions}
        for rivals in (
            starts,
            {**ends, "--at": self.at is not None},
            {**ends, "--commit": self.commit is not None},
            {"--base": self.base is not None, "--versions": self.versions},
            {"--base": self.base is not None, "a revision": self.start is not None},
        ):
            if len(given := [name for name, value in rivals.items() if value]) > 1:
                message = f"{given[0]} and {given[1]} cannot be used together"
                raise InvalidInput("bad_comparison", message, "Leave one of them out.")

    @property
    def is_narrowed(self) -> bool:
        return bool(self.paths or self.patterns)

    @property
    def is_a_look(self) -> bool:
        """Whether a reader who has seen it has seen all of the review."""
        parts = self.base, self.start, self.staged, self.commit, self.versions, self.is_narrowed
        return not any(parts)

    def showing(
        self,
        *,
        since_last: bool = False,
        commit: str | None = None,
        versions: tuple[int, int] | None = None,
    ) -> "Comparison":
        """Another part of the same review, or with no argument all of it, in the same manner."""
        return Comparison(
            at=None if versions else self.at,
            base=None if versions else self.start or self.base,
            since_last=since_last,
            commit=commit,
            versions=versions,
            ignore_space=self.ignore_space,
            context=self.context,
            textconv=self.textconv,
            paths=self.paths,
            patterns=self.patterns,
        )


WHOLE = Comparison()
