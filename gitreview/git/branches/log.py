"""Read commits and who wrote them."""

from collections.abc import Iterable
from typing import NamedTuple

from gitreview.git.repository import Repository
from gitreview.model import paths

_FIELDS = "%H", "%P", "%an", "%ae", "%ad", "%cn", "%ce", "%cI", "%B"
_PLAIN = "--no-show-signature", "--no-notes", "--encoding=UTF-8"
# Far enough back to find everyone who still works on a project.
_COMMITS_FOR_PEOPLE = 20_000


class Person(NamedTuple):
    name: str
    email: str


class Commit(NamedTuple):
    id: str
    parents: list[str]
    author: Person
    written: str
    """The author's date as git stores it, which a rebase keeps."""
    committer: Person
    committed: str
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]

    @property
    def body(self) -> str:
        return self.message.partition("\n")[2].strip()


def commits(repo: Repository, *selection: str) -> list[Commit]:
    """What `git log` lists for these options and commit ids, oldest first."""
    options = "-z", "--topo-order", "--reverse", "--date=raw", f"--format={'%x00'.join(_FIELDS)}"
    output = repo.git.run("log", *_PLAIN, *options, *selection, "--").decode(errors="replace")
    # A forge's web form, or an editor on Windows, leaves CRLF in a message.
    fields = iter(output.replace("\r\n", "\n").split("\0"))
    return [
        Commit(id, parents.split(), Person(an, ae), ad, Person(cn, ce), cd, message.strip())
        for id, parents, an, ae, ad, cn, ce, cd, message in zip(*[fields] * 9, strict=False)
    ]


def commit(repo: Repository, id: str) -> Commit:
    return commits(repo, "--no-walk", id)[0]


def parents(repo: Repository, tip: str, *not_in: str, most: int = -1) -> dict[str, list[str]]:
    """The parents of each commit that only `tip` has, newest first."""
    walk = "rev-list", "--parents", "--topo-order", f"--max-count={most}", "--stdin"
    lines = repo.git.run(*walk, stdin=_lines([tip, *(f"^{id}" for id in not_in)])).decode()
    return {id: rest for id, *rest in map(str.split, lines.splitlines())}


def first_parents(tip: str, parents: dict[str, list[str]]) -> list[str]:
    """The tip, its first parent and so on, as far as `parents` goes and one more."""
    chain = [tip]
    while parents.get(chain[-1]):
        chain.append(parents[chain[-1]][0])
    return chain


def descendants(repo: Repository, id: str, *refs: str) -> list[str]:
    """A commit and those built on it, oldest first, in any branch or under these refs."""
    walk = "rev-list", "--ancestry-path", "--topo-order", "--reverse", "--branches", "--remotes"
    found = repo.git.run(*walk, *(f"--glob={ref}" for ref in refs), f"^{id}", "--")
    return [id, *found.decode().split()]


def last_to_change(
    repo: Repository, commit: str | None, path: str, lines: tuple[int, int] | None
) -> list[str]:
    """The commits that `git blame` names. With no commit, it reads the work tree."""
    chosen = (*([f"-L{lines[0]},{lines[1]}"] if lines else []), *([commit] if commit else []))
    output = repo.git.answer("blame", "-s", "-l", "--root", *chosen, "--", paths.to_native(path))
    ids = (line.partition(" ")[0] for line in (output or "").split("\n"))
    return [id for id in dict.fromkeys(ids) if id.isalnum() and id.strip("0")]


def earlier_names(repo: Repository, commit: str | None, path: str) -> set[str]:
    """What a file was called before the renames in a commit's history."""
    if commit is None:
        return set()
    result = repo.git.attempt(
        *("--literal-pathspecs", "log", "--follow", "--name-only", "--format=", "-z"),
        *("--no-show-signature", commit, "--", paths.to_native(path)),
    )
    return {paths.from_bytes(name) for name in result.stdout.split(b"\0") if name}


def authors(repo: Repository) -> set[Person]:
    walk = "--branches", "--remotes", f"--max-count={_COMMITS_FOR_PEOPLE}", "--format=%aN%x00%aE"
    lines = repo.git.run("log", *_PLAIN, *walk, "--").decode(errors="replace").split("\n")
    return {Person(*line.split("\0")) for line in set(lines) if line}


def branches_by(repo: Repository, email: str) -> set[str]:
    """The local branches whose last commit this person wrote."""
    fields = "--format=%(refname:lstrip=2) %(authoremail:trim)"
    lines = (repo.git.answer("for-each-ref", fields, "refs/heads/") or "").split("\n")
    return {name for name, _, by in (each.partition(" ") for each in lines) if by.lower() == email}


def branches_with(repo: Repository, commit: str) -> set[str]:
    """The names of the branches, here or on a remote, that hold a commit."""
    fields = "--format=%(refname)", f"--contains={commit}", "refs/heads/", "refs/remotes/"
    refs = (repo.git.answer("for-each-ref", *fields) or "").split("\n")
    return {ref.split("/", 2 if ref.startswith("refs/heads/") else 3)[-1] for ref in refs}


def _lines(items: Iterable[str]) -> bytes:
    return "".join(f"{item}\n" for item in items).encode()
