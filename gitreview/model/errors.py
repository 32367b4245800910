"""The error tree. Every error has a code for programs, a message and a hint.

ReviewError
├── InvalidInput      the caller can correct the request
├── NotFound          no such thread, comment, review, file, revision or remote
├── Refused           the request is sound, but the present state forbids it
├── RepositoryError   git, the disk or the repository's set-up is at fault
└── RemoteError       a remote could not be reached, or declined
"""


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


def from_os_error(error: OSError) -> RepositoryError:
    where = f"{error.filename}: " if error.filename else ""
    return RepositoryError(
        "io_error",
        f"{where}{error.strerror or error}",
        "Check the permissions and the free space, then try again.",
    )
