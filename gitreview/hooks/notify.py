"""Show an agent's notification on the desktop."""

import shutil
import subprocess
import sys

from gitreview.hooks import protocol

_SECONDS, _MAX_CHARS = 5, 500
# The text is an argument of the script, so nothing in it is read as AppleScript.
_APPLESCRIPT = ("on run argv", "display notification (item 1 of argv)", "end run")


def command_for(text: str, platform: str) -> list[str]:
    if platform == "darwin":
        return ["osascript", *(arg for line in _APPLESCRIPT for arg in ("-e", line)), text]
    return ["notify-send", text]


def notify() -> None:
    message = protocol.read_payload().get("message")
    if not isinstance(message, str) or not message.strip():
        raise ValueError("the payload has no message")
    text = "".join(char if char.isprintable() else " " for char in message[:_MAX_CHARS])
    command = command_for(f"Claude: {text}", sys.platform)
    if not shutil.which(command[0]):
        raise ValueError(
            f"{command[0]} is not installed. Install it (it comes with libnotify), or run "
            "`git review hooks uninstall notify`."
        )
    subprocess.run(command, stdout=subprocess.DEVNULL, timeout=_SECONDS, check=True)
