"""The error tree. Every error has a code for programs, a message and a hint.

ReviewError
├── InvalidInput      the caller can correct the request
├── NotFound          no such thread, comment, review, file, revision or remote
├── Refused           the request is sound, but the present state forbids it
├── RepositoryError   git, the disk or the repository's set-up is at fault
└── RemoteError       a remote could not be reached, or declined
"""

from collections.abc import Sequence

_REFUSALS = ("read-only", "readonly", "permission", "not permitted", "unable to open database")


class ReviewError(Exception):
    """Anything gitreview reports on purpose."""

    def __init__(self, code: str, message: str, hint: str) -> None:
        super().__init__(code, message, hint)
        self.code = code
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return self.message


class InvalidInput(ReviewError):
    """The caller can correct the request."""


class NotFound(ReviewError):
    """Something that the request names does not exist."""


class Refused(ReviewError):
    """The request is sound, but the present state forbids it."""


class RepositoryError(ReviewError):
    """Git, the disk or the repository's set-up is at fault."""


class RemoteError(ReviewError):
    """A remote could not be reached, or declined."""


def first_few(names: Sequence[str], most: int = 5) -> str:
    """For a message, which must stay short however many there are."""
    return ", ".join(names[:most]) + ", ..." * (len(names) > most)


def from_os_error(error: OSError) -> RepositoryError:
    where = f"{error.filename}: " if error.filename else ""
    message = f"{where}{error.strerror or error}"
    usual = "Check the permissions and the free space, then try again."
    is_in_git_dir = ".git/" in where.replace("\\", "/")
    return RepositoryError("io_error", message, (is_in_git_dir and sandbox_hint(message)) or usual)


def sandbox_hint(cause: str) -> str | None:
    """What to do if this is why a write to the git directory failed, and it was forbidden."""
    if not any(sign in cause.lower() for sign in _REFUSALS):
        return None
    return (
        "Check the permissions of the git directory. An agent's sandbox may keep it read-only: "
        "then use the MCP server's tools, ask to run this command outside the sandbox, or have the "
        "user allow it, as with `codex --add-dir .git`."
    )
