"""Everything that is printed goes through here: colour, paging, JSON, errors and progress."""

import io
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable
from functools import cache

import msgspec

from gitreview.cli.settings import settings
from gitreview.model.safety import safe
from gitreview.service import preferences

# The characters that `safe` spells out and JSON encoders leave as they are.
_UNSAFE_IN_JSON = re.compile(rb"\x7f|\xc2[\x80-\x9f]|\xe2\x80[\xa8-\xae]|\xe2\x81[\xa6-\xa9]")
_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "magenta": 35, "cyan": 36}
_PLAIN_SIGNS = str.maketrans(
    {"│": "|", "┃": ">", "·": "-", "…": "...", "→": "->", "█": "#", "░": "."}
)


def prepare() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


@cache
def has_colour() -> bool:
    is_seen = sys.stdout.isatty() or bool(os.environ.get("GIT_PAGER_IN_USE"))
    return not os.environ.get("NO_COLOR") and preferences.wants_colour(is_seen)


def paint(text: str, *styles: str) -> str:
    """Make text safe, and colour it if colour is wanted."""
    if not (text and styles and has_colour()):
        return safe(text)
    return f"\x1b[{';'.join(str(_STYLES[style]) for style in styles)}m{safe(text)}\x1b[m"


def emit(document: object, text: Callable[[], Iterable[str]]) -> None:
    """Print a command's result: the document with `--json`, else the lines."""
    if settings.json:
        print_json(document)
    else:
        show(text())


def print_json(document: object) -> None:
    sys.stdout.buffer.write(_json(document))


def show(lines: Iterable[str]) -> None:
    """Print lines that are safe already, through git's pager if they overflow the screen."""
    text = "".join(f"{line}\n" for line in lines)
    if not sys.stdout.encoding.lower().startswith("utf"):
        text = text.translate(_PLAIN_SIGNS)
    overflows = sys.stdout.isatty() and text.count("\n") >= shutil.get_terminal_size().lines
    if overflows and (pager := preferences.pager()):
        data = text.encode(sys.stdout.encoding, "backslashreplace")
        env = {"LESS": "FRX", "LV": "-c", **os.environ}
        # The shell's status for a command that it could not find.
        if subprocess.run(pager, shell=True, input=data, env=env, check=False).returncode != 127:
            return
    sys.stdout.write(text)


def report(code: str, message: str, hint: str, as_json: bool) -> None:
    notify("")
    if as_json:
        error = {"code": code, "message": safe(message), "hint": safe(hint)}
        sys.stderr.buffer.write(_json({"error": error}))
    else:
        sys.stderr.write(f"error: {safe(message)}\nhint: {safe(hint)}\n")


def warn(message: str) -> None:
    sys.stderr.write(f"warning: {safe(message)}\n")


def notify(activity: str) -> None:
    """Say on a terminal what long work is doing, in a line that the next one replaces."""
    if sys.stderr.isatty():
        sys.stderr.write(f"\x1b[K{safe(activity)}\r")
        sys.stderr.flush()


def progress(activity: str, done: int) -> None:
    notify(f"{activity}: {done:,}" if done else "")


def _json(document: object) -> bytes:
    data = msgspec.json.encode(document)
    data = _UNSAFE_IN_JSON.sub(lambda match: b"\\u%04x" % ord(match[0].decode()), data)
    return (msgspec.json.format(data, indent=2) if sys.stdout.isatty() else data) + b"\n"
