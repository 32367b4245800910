"""Make commits without an index or a work tree."""

from gitreview.git.branches.log import Commit, Person
from gitreview.git.repository import Repository


def commit(
    repo: Repository, tree: str, *parents: str, message: str, author: Commit | Person | None = None
) -> str:
    """By the caller, unless another author is given. A commit lends its date too."""
    env = {}
    if isinstance(author, Commit):
        env["GIT_AUTHOR_DATE"], author = f"@{author.written}", author.author
    if author:
        env |= {"GIT_AUTHOR_NAME": author.name, "GIT_AUTHOR_EMAIL": author.email}
    options = [f"-p{parent}" for parent in parents] + ["-S"] * repo.flag("commit.gpgsign")
    command = "-c", "i18n.commitEncoding=UTF-8", "commit-tree", *options, tree
    text = f"{message.strip()}\n".replace("\0", "").encode()
    return repo.git.run(*command, stdin=text, env=env).decode().strip()


def with_trailers(repo: Repository, message: str, trailers: list[str]) -> str:
    options = (f"--trailer={' '.join(trailer.replace(chr(0), '').split())}" for trailer in trailers)
    command = "interpret-trailers", "--no-divider", "--if-exists=addIfDifferent", *options
    return repo.git.run(*command, stdin=f"{message.strip()}\n".encode()).decode(errors="replace")
