"""Find out whether the terminal is dark or light."""

import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

# The background colour, then the device attributes. Every terminal answers the second, so one
# that ignores the first is not waited for.
_QUESTION = b"\x1b]11;?\x1b\\\x1b[c"
_COLOUR = re.compile(rb"\]11;rgba?:([0-9a-f]{1,4})/([0-9a-f]{1,4})/([0-9a-f]{1,4})", re.IGNORECASE)
_END = re.compile(rb"\x1b\[\?[0-9;]*c")
_PATIENCE, _PATIENCE_OVER_SSH = 0.05, 2.0


@dataclass
class Answer:
    dark: bool


@contextmanager
def asking() -> Iterator[Answer]:
    """Ask on entry and read on exit, so that the wait costs nothing."""
    answer = Answer(dark=os.environ.get("COLORFGBG", "").split(";")[-1] not in ("7", "15"))
    # The Linux console prints a question that it does not know.
    if sys.platform == "win32" or os.environ.get("TERM") == "linux":
        yield answer
        return
    import termios
    import tty

    keyboard = sys.stdin.fileno()
    before = termios.tcgetattr(keyboard)
    tty.setcbreak(keyboard)
    try:
        os.write(sys.stdout.fileno(), _QUESTION)
        yield answer
    finally:
        try:
            reply = _reply(keyboard)
        finally:
            termios.tcsetattr(keyboard, termios.TCSADRAIN, before)
    if colour := _COLOUR.search(reply):
        red, green, blue = (int(part, 16) / (16 ** len(part) - 1) for part in colour.groups())
        answer.dark = 0.3 * red + 0.59 * green + 0.11 * blue < 0.5


def _reply(keyboard: int) -> bytes:
    from select import select

    patience = _PATIENCE_OVER_SSH if "SSH_CONNECTION" in os.environ else _PATIENCE
    reply, deadline = b"", time.monotonic() + patience
    while not _END.search(reply):
        is_ready = select([keyboard], [], [], max(0, deadline - time.monotonic()))[0]
        if not (is_ready and (more := os.read(keyboard, 1024))):
            break
        reply += more
    return reply
