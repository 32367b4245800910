"""History as it is stored: a pushed `refs/replace/` ref or a graft changes nothing here."""

from typing import NamedTuple

from gitreview.git.process import Git, failure
from gitreview.git.repository import Repository


class Commit(NamedTuple):
    id: str
    tree: str
    parents: tuple[str, ...]


def as_stored(repo: Repository) -> dict[str, str]:
    """The variables that make git read objects so."""
    return {"GIT_NO_REPLACE_OBJECTS": "1", "GIT_GRAFT_FILE": str(repo.git_dir / "no-grafts")}


class Ancestry:
    def __init__(self, repo: Repository) -> None:
        self._objects = repo.objects
        self.git = Git(repo.git.folder, repo.git.env | as_stored(repo))
        self._held: dict[tuple[str, str], bool] = {}

    def holds(self, newer: str, older: str) -> bool:
        """Whether a commit is another or descends from it."""
        if newer != older and (newer, older) not in self._held:
            is_held = False
            if self._objects.is_commit(older):
                result = self.git.attempt("merge-base", "--is-ancestor", older, newer)
                if result.returncode not in (0, 1):
                    raise failure(result)
                is_held = not result.returncode
            self._held[newer, older] = is_held
        return newer == older or self._held[newer, older]

    def forks(self, one: str, other: str) -> list[str]:
        """Several, if each side has merged the other."""
        return (self.git.answer("merge-base", "--all", one, other) or "").split()

    def commits(self, *selection: str) -> list[Commit]:
        """Newest first."""
        rows = self._listed("%H %T %P", *selection)
        return [Commit(id, tree, tuple(rest)) for id, tree, *rest in map(str.split, rows)]

    def authors(self, base: str, tip: str) -> set[str]:
        return set(self._listed("%ae", "--no-merges", tip, f"^{base}"))

    def _listed(self, fields: str, *selection: str) -> list[str]:
        output = self.git.run("rev-list", "--no-commit-header", f"--format={fields}", *selection)
        return output.decode(errors="replace").split("\n")[:-1]


class FirstParents:
    """The commits from a start to an end, as the branch stood at each. The start is number 0."""

    def __init__(self, ancestry: Ancestry, start: str, end: str) -> None:
        self.ancestry = ancestry
        later = {c.id: c for c in ancestry.commits(end, f"^{start}")} if start != end else {}
        self.commits: list[Commit] = []
        while end in later:
            self.commits.append(later[end])
            end = next(iter(later[end].parents), "")
        self.is_whole = end == start
        """False if the start is not among the end's first parents."""
        self.commits = [*ancestry.commits("--no-walk", start), *reversed(self.commits)]
        self.arrival = {start: 0}
        """For each commit that the start lacks, the number of the first that holds it."""
        for number, commit in enumerate(self.commits):
            waiting = [commit.id]
            while waiting:
                if (id := waiting.pop()) in later and id not in self.arrival:
                    self.arrival[id] = number
                    waiting += later[id].parents

    def holds(self, number: int, commit: str) -> bool:
        if commit in self.arrival:
            return self.arrival[commit] <= number
        return self.ancestry.holds(self.commits[0].id, commit)

    def since(self, commit: str, number: int) -> list[Commit]:
        """Up to a number, from the last one that an ancestor of it holds."""
        first = self.arrival.get(commit, -1)
        if first >= 0 and self.commits[first].id == commit:
            return self.commits[first : number + 1]
        tip = self.commits[number].id
        later = self.ancestry.commits("--first-parent", tip, f"^{commit}")
        before = later[-1].parents[:1] if later else ()
        return [*(self.ancestry.commits("--no-walk", *before) if before else ()), *reversed(later)]
