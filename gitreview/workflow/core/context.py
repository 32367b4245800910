"""What one use case works with: the repository, the store and the caller."""

import os
from functools import cached_property

from gitreview.git.repository import Repository
from gitreview.git.worktree import WorkTree
from gitreview.model.errors import InvalidInput, RepositoryError
from gitreview.model.events import Author
from gitreview.model.state import CommentState
from gitreview.store.index.indexer import Progress
from gitreview.store.store import Store
from gitreview.store.worktree_memory import WorktreeMemory

# Variables that a coding agent sets in the shells it starts.
_AGENT_VARIABLES = {"CLAUDECODE": "claude"}


class Context:
    def __init__(
        self, repo: Repository, review: str | None, agent: str | None, progress: Progress | None
    ) -> None:
        self.repo = repo
        self.store = Store(repo, progress)
        self.memory = WorktreeMemory(repo.git_dir)
        self.tree = WorkTree(repo.git, repo.root) if repo.root else None
        self.chosen = review
        self._agent = agent

    @cached_property
    def caller(self) -> Author:
        """Who is asking. Name and email are empty where git has none."""
        return Author(self._identity("name"), self._identity("email"), agent_name(self._agent))

    @property
    def author(self) -> Author:
        """The caller, who is about to write and so must be known."""
        if not (self.caller.name and self.caller.email):
            raise RepositoryError(
                "no_identity",
                "git does not know your name and email",
                'Run `git config --global user.name "Your Name"`, and the same for user.email.',
            )
        return self.caller

    def is_mine(self, author: Author) -> bool:
        return author.participant == self.caller.participant

    def may_see(self, comment: CommentState) -> bool:
        """A draft is its writer's alone: an agent must not act on a half-written round."""
        return not comment.draft or self.is_mine(comment.author)

    def require_tree(self, hint: str) -> WorkTree:
        if self.tree is None:
            raise InvalidInput("no_work_tree", "there is no work tree here", hint)
        return self.tree

    def _identity(self, part: str) -> str:
        value = (
            os.environ.get(f"GIT_AUTHOR_{part.upper()}")
            or self.repo.setting(f"author.{part}")
            or self.repo.setting(f"user.{part}")
            or (os.environ.get("EMAIL") if part == "email" else None)
        )
        return _readable(value or "")


def agent_name(given: str | None) -> str | None:
    """An empty name says that a person is typing, even in an agent's shell."""
    name = given if given is not None else os.environ.get("GIT_REVIEW_AGENT")
    if name is None:
        known = (name for variable, name in _AGENT_VARIABLES.items() if os.getenv(variable))
        name = next(known, "")
    return _readable(name) or None


def _readable(text: str) -> str:
    return os.fsencode(text).decode(errors="replace").strip()
