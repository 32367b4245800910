"""What one use case works with: the repository, the store and the caller."""

import os
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from gitreview.checkout.files import Checkout
from gitreview.git.repository import Repository
from gitreview.model.errors import RepositoryError
from gitreview.model.events import Author
from gitreview.model.state import CommentState
from gitreview.store.progress import Progress
from gitreview.store.store import Store
from gitreview.store.worktree_memory import WorktreeMemory

# Variables that a coding agent sets in the shells it starts. An agent inherits those of any that
# started it, so the first wins. Claude comes last, since our own plugins have it start the others.
_AGENT_VARIABLES = {
    "CODEX_THREAD_ID": "codex",
    "GEMINI_CLI": "gemini",
    "COPILOT_CLI": "copilot",
    "OPENCODE": "opencode",
    "CURSOR_AGENT": "cursor",
    "CLAUDE_CODE_CHILD_SESSION": "claude",
    "CLAUDECODE": "claude",
}
# These also reach the terminals that an editor opens for a person, and their agents run commands
# without one. For the rest a terminal proves nothing: those agents may give a command one.
_ALSO_IN_TERMINALS = ("OPENCODE", "CLAUDECODE")


def _log(message: str) -> None:
    import logging

    logging.getLogger("gitreview").warning(message)


class Options(NamedTuple):
    """What a front end says of its user, and the ways in which it tells them things."""

    review: str | None = None
    """The review to work on, if not the active one."""
    agent: str | None = None
    progress: Progress | None = None
    warn: Callable[[str], None] = _log
    may_sign: bool = True
    """False where a person types in a program that an agent started."""
    may_prompt: bool = True
    """False where the terminal shows something else, so that no passphrase can be asked there."""


class Context(Checkout):
    def __init__(
        self, repo: Repository, options: Options, emails_of: Callable[[Repository, str], set[str]]
    ) -> None:
        super().__init__(repo, Store(repo, options.progress))
        self.memory = WorktreeMemory(repo.git_dir)
        self.chosen = options.review
        self.warn = options.warn
        self.may_sign = options.may_sign
        self.may_prompt = options.may_prompt
        self._agent = options.agent
        self._emails_of = emails_of

    @cached_property
    def caller(self) -> Author:
        """Who is asking. Name and email are empty where git has none."""
        return Author(self._identity("name"), self._identity("email"), agent_name(self._agent))

    @cached_property
    def emails(self) -> set[str]:
        """All that the caller goes by. For saying whose turn it is, never for deciding."""
        return self._emails_of(self.repo, self.caller.person)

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
    has_terminal = any(map(os.isatty, (0, 1, 2)))
    return _named(given, ignoring=_ALSO_IN_TERMINALS if has_terminal else ()) or None


def model_name(given: str | None, default: str) -> str:
    """For a hook or an MCP server, whose caller is a model and must not pass for the person."""
    return _named(given, ignoring=()) or default


def _named(given: str | None, ignoring: tuple[str, ...]) -> str:
    name = given if given is not None else os.environ.get("GIT_REVIEW_AGENT")
    if name is None:
        found = (each for each in _AGENT_VARIABLES if os.getenv(each) and each not in ignoring)
        name = next(map(_AGENT_VARIABLES.__getitem__, found), "")
    return _readable(name)


def _readable(text: str) -> str:
    return os.fsencode(text).decode(errors="replace").strip()
