"""Objects of any format, through git processes that each answer many questions."""

import os
import re
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from gitreview.git import bare
from gitreview.git.hashing import ObjectFormat
from gitreview.git.process import (
    FRUGAL,
    LOCATION_VARIABLES,
    ROOMY_HEAP,
    Git,
    complaint,
    object_failure,
)
from gitreview.model import paths

# A page reads its files after the command that made it has ended, and nothing says when it is done.
IDLE_SECONDS = 1.0
_READ = (*FRUGAL, "cat-file", "--batch-command")
_WRITE = ("hash-object", "-w", "--literally", "--no-filters")


class PipedDatabase:
    """Its processes start when they are needed, and end on `close` or when they are left idle."""

    def __init__(self, git: Git, format: ObjectFormat, is_partial: bool) -> None:
        env = {"GIT_NO_REPLACE_OBJECTS": "1", "GIT_FLUSH": "1", **ROOMY_HEAP}
        self._git = Git(git.folder, {**git.env, **env})
        self._format = format
        self._is_partial = is_partial
        # Git would take anything else for a revision or an abbreviation.
        self._is_id = re.compile(f"[0-9a-f]{{{format.digits}}}").fullmatch
        self._lock = threading.RLock()
        self._running: _Processes | None = None

    def has(self, id: str) -> bool:
        return self.header(id) is not None

    def header(self, id: str) -> tuple[str, int] | None:
        found = self._ask("info", id)
        return found and found[:2]

    def read(self, id: str) -> tuple[str, bytes] | None:
        found = self._ask("contents", id)
        is_whole = found and self._format.id_of(found[0], found[2]) == id
        return (found[0], found[2]) if found and is_whole else None

    def _ask(self, question: str, id: str) -> tuple[str, int, bytes] | None:
        # Git dies of a damaged object. A second try tells that from a git that was killed.
        for _ in range(2 if self._is_id(id) else 0):
            with suppress(EOFError), self._processes() as running:
                answer, output = running.ask(_READ, f"{question} {id}".encode())
                _, kind, *rest = answer.split()
                if not rest:
                    return None
                size = int(rest[0])
                if question == "info":
                    return kind, size, b""
                data = output.read(size)
                if not output.read(1):
                    raise EOFError
                return kind, size, data
        return None

    def write(self, kind: str, data: bytes) -> str:
        command = (*_WRITE, "-t", kind)
        with suppress(EOFError), self._processes() as running:
            file = running.folder() / "object"
            file.write_bytes(data)
            return running.ask((*command, "--stdin-paths"), paths.quote(os.fsencode(file)))[0]
        # Nobody reads a long-lived process's complaints, so the cause takes a run of its own.
        result = self._git.attempt(*command, "--stdin", stdin=data)
        if result.returncode:
            raise object_failure(complaint(result))
        return result.stdout.decode().strip()

    def close(self) -> None:
        with self._lock:
            if running := self._running:
                self._running = None
                running.end()

    @contextmanager
    def _processes(self) -> Iterator["_Processes"]:
        with self._lock:
            try:
                if self._running is None:
                    self._running = running = _Processes(self._git)
                    threading.Thread(
                        target=self._end_when_idle, args=[running], daemon=True
                    ).start()
                    if self._is_partial:
                        running.forget_remotes(self._format)
                self._running.was_used = True
                yield self._running
            except BaseException:
                # Half an answer may be left in a pipe.
                self.close()
                raise

    def _end_when_idle(self, running: "_Processes") -> None:
        while not running.ended.wait(IDLE_SECONDS):
            with self._lock:
                if running is self._running and not running.was_used:
                    self.close()
                running.was_used = False


class _Processes:
    """One git process for each command, and a temporary folder if they need one."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._started: dict[tuple[str, ...], subprocess.Popen[bytes]] = {}
        self._folder: TemporaryDirectory[str] | None = None
        self.was_used = True
        self.ended = threading.Event()

    def folder(self) -> Path:
        if self._folder is None:
            self._folder = TemporaryDirectory(prefix="git-review-", ignore_cleanup_errors=True)
        return Path(self._folder.name)

    def forget_remotes(self, format: ObjectFormat) -> None:
        """A partial clone would fetch each absent object, which git 2.39 cannot be told not to."""
        bare.lay_out(self.folder(), format)
        env = {
            name: value for name, value in self._git.env.items() if name not in LOCATION_VARIABLES
        }
        self._git = Git(self._git.folder, {**env, "GIT_DIR": str(self.folder())})

    def ask(self, command: tuple[str, ...], line: bytes) -> tuple[str, IO[bytes]]:
        """The answer's first line, and the pipe with the rest. EOFError if git has ended."""
        if command not in self._started:
            self._started[command] = self._git.start(
                *command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL
            )
        process = self._started[command]
        assert process.stdin
        assert process.stdout
        with suppress(OSError):
            os.write(process.stdin.fileno(), line + b"\n")
        if not (answer := process.stdout.readline()).endswith(b"\n"):
            raise EOFError
        return answer.decode().strip(), process.stdout

    def end(self) -> None:
        self.ended.set()
        for process in self._started.values():
            # Leaving it closes its pipes and waits.
            with process:
                process.terminate()
        if self._folder:
            self._folder.cleanup()
