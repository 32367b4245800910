"""Hand the terminal to git's editor at a line of a file, or back to the shell."""

import os
import re
import shlex
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from textual.app import App, SuspendNotSupported

from gitreview.model.errors import InvalidInput
from gitreview.service import preferences

_WITH_PLUS = re.compile(
    r"editor|[gmn]?vim?(\..+)?|view|vis|nano|pico|emacs.*|mg|micro|kak|joe|ne|mcedit|gedit"
)
_WITH_GOTO = re.compile(r"(code|codium|cursor|windsurf)(-insiders)?")
_WITH_COLON = re.compile(r"hx|helix|subl|zed")


def arguments(editor: str, file: str, line: int) -> list[str]:
    """An editor that we do not know gets no line, which it might take for a second file."""
    program = re.match(r"""\s*(?:"([^"]*)"|'([^']*)'|(\S*))""", editor)
    path = "".join(program.groups("")) if program else ""
    name = re.sub(r"(?i)\.(exe|cmd|bat)$", "", re.split(r"[/\\]", path)[-1])
    if _WITH_PLUS.fullmatch(name):
        return [f"+{line}", file]
    if _WITH_GOTO.fullmatch(name):
        return ["--goto", f"{file}:{line}"]
    return [f"{file}:{line}" if _WITH_COLON.fullmatch(name) else file]


def edit(app: App[None], file: str, line: int) -> None:
    hint = "Choose one with `git config --global core.editor PROGRAM`."
    if not (editor := preferences.editor()):
        raise InvalidInput("editor_failed", "git knows of no editor", hint)
    words = arguments(editor, file, line)
    if os.name == "nt":
        if "%" in file:
            raise InvalidInput("editor_failed", "cmd would expand this name", "Open it by hand.")
        quoted = " ".join(f'"{word}"' for word in words)
    else:
        quoted = shlex.join(words)
    status = 1
    with _handing_over(app), suppress(OSError):
        status = subprocess.run(f"{editor} {quoted}", shell=True, check=False).returncode
    if status:
        raise InvalidInput("editor_failed", f"the editor ({editor}) failed", hint)


def stop_job(app: App[None]) -> None:
    # Textual would stop this process alone, and the shell would go on waiting for git.
    if sys.platform != "win32" and not app.is_headless:
        with _handing_over(app):
            os.kill(0, signal.SIGTSTP)


@contextmanager
def _handing_over(app: App[None]) -> Iterator[None]:
    """Meanwhile Ctrl-c is for the other program, and Ctrl-z stops us with it."""
    with ExitStack() as stack:
        with suppress(SuspendNotSupported):
            stack.enter_context(app.suspend())
        stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, lambda *_: None))
        if sys.platform != "win32":
            before = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
            stack.callback(signal.signal, signal.SIGTSTP, before)
        yield
