"""Run the git program."""

import os
import re
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import IO

from gitreview.model import paths
from gitreview.model.errors import RepositoryError, sandbox_hint

# What ties git to one repository. Hooks inherit these, often as relative paths.
LOCATION_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
_ALTERNATES = "GIT_ALTERNATE_OBJECT_DIRECTORIES"
_FIXED = {"LC_ALL": "C", "GIT_OPTIONAL_LOCKS": "0", "GIT_LITERAL_PATHSPECS": "0"}
# Neither `update-ref` nor a small `fast-import` flushes by default.
DURABLE = ("-c", "core.fsync=reference,objects")
# Mapped pages count as a process's memory, and a large pack would all be mapped.
FRUGAL = ("-c", "core.packedGitWindowSize=16m", "-c", "core.packedGitLimit=128m")
# Git maps a file whole to hash it, unless it is over this size and needs no conversion.
STREAMING = ("-c", "core.bigFileThreshold=8m")
# For each object git sets up zlib, whose memory glibc would each time give back to the kernel.
ROOMY_HEAP = {"MALLOC_TOP_PAD_": str(16 << 20), "MALLOC_TRIM_THRESHOLD_": str(64 << 20)}

Result = subprocess.CompletedProcess[bytes]
Env = Mapping[str, str] | None


class Git:
    """The git program, aimed at one repository."""

    def __init__(self, folder: Path, env: Mapping[str, str]) -> None:
        self.folder = folder
        self.env = dict(env)

    def with_objects(self, folder: Path, *fallbacks: Path) -> "Git":
        """The same repository, with these object folders in place of its own."""
        quoted = (os.fsdecode(paths.quote(os.fsencode(path))) for path in fallbacks)
        env = {"GIT_OBJECT_DIRECTORY": str(folder), _ALTERNATES: os.pathsep.join(quoted)}
        return Git(self.folder, {**self.env, **env})

    def start(
        self, *args: str, stdin: IO[bytes] | int, stderr: int = PIPE, env: Env = None
    ) -> "subprocess.Popen[bytes]":
        try:
            return subprocess.Popen(
                ["git", *args],
                cwd=self.folder,
                env={**self.env, **_FIXED, **(env or {})},
                stdin=stdin,
                stdout=PIPE,
                stderr=stderr,
                bufsize=1 << 16,
            )
        except FileNotFoundError as error:
            raise RepositoryError(
                "git_missing", "the git program was not found", "Install git 2.39 or later."
            ) from error

    def attempt(self, *args: str, stdin: bytes | IO[bytes] = b"", env: Env = None) -> Result:
        if isinstance(stdin, bytes):
            return finish(self.start(*args, stdin=PIPE, env=env), stdin)
        return finish(self.start(*args, stdin=stdin, env=env))

    def run(self, *args: str, stdin: bytes = b"", env: Env = None) -> bytes:
        return output_of(self.attempt(*args, stdin=stdin, env=env))

    def answer(self, *args: str) -> str | None:
        """The output of a question that git may have no answer to."""
        result = self.attempt(*args)
        return None if result.returncode else os.fsdecode(result.stdout).removesuffix("\n")

    def records(self, *args: str, end: bytes = b"\0") -> Iterator[bytes]:
        """Stream output record by record, as it may be too long to hold at once."""
        with self.stream(*FRUGAL, *args) as output:
            rest = b""
            while chunk := output.read(1 << 16):
                *records, rest = (rest + chunk).split(end)
                yield from records

    @contextmanager
    def stream(
        self, *args: str, stdin: IO[bytes] | None = None, env: Env = None
    ) -> Iterator[IO[bytes]]:
        with self.start(*args, stdin=stdin or DEVNULL, stderr=DEVNULL, env=env) as process:
            assert process.stdout
            yield process.stdout
        if process.returncode:
            # A second pipe could fill up and block git, so the cause takes a second run.
            if stdin:
                stdin.seek(0)
            raise failure(self.attempt(*args, stdin=stdin.read() if stdin else b"", env=env))


def finish(process: "subprocess.Popen[bytes]", stdin: bytes | None = None) -> Result:
    with process:
        try:
            output, errors = process.communicate(stdin)
        finally:
            # If we were interrupted. On this signal git removes its own locks.
            process.terminate()
    return Result(process.args, process.returncode, output, errors)


def output_of(result: Result) -> bytes:
    if result.returncode:
        raise failure(result)
    return result.stdout


def detached_environment() -> dict[str, str]:
    """The caller's environment, less whatever names a repository."""
    dropped = {*LOCATION_VARIABLES, "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE", "GIT_QUARANTINE_PATH"}
    return {name: value for name, value in os.environ.items() if name not in dropped}


def alternates_in(env: Mapping[str, str]) -> Iterator[str]:
    """Git puts a folder in C's quotes if its name holds the separator."""
    for quoted, plain in re.findall(
        rf'"((?:\\.|[^"\\])*)"|([^{os.pathsep}]+)', env.get(_ALTERNATES, "")
    ):
        yield plain or os.fsdecode(os.fsencode(quoted).decode("unicode_escape").encode("latin-1"))


def complaint(result: Result) -> str:
    """The line of git's error output that names the cause."""
    lines = [line.strip() for line in result.stderr.decode(errors="replace").splitlines()]
    causes = [line for line in lines if line.startswith(("fatal: ", "error: ", "ssh: "))]
    line = next(filter(None, causes + lines), f"exit status {result.returncode}")
    return line.removeprefix("fatal: ").removeprefix("error: ")


def failure(result: Result) -> RepositoryError:
    cause = complaint(result)
    usual = "Check the permissions and the free space, then run `git review doctor`."
    hint = (".git/" in cause and sandbox_hint(cause)) or usual
    return RepositoryError("git_failed", f"git failed: {cause}", hint)


def object_failure(cause: str) -> RepositoryError:
    return RepositoryError(
        "git_failed",
        f"an object could not be read or written: {cause}",
        "Check the free space, and the repository with `git fsck`.",
    )
