"""The command lines by which an agent starts our programs, and how to know them again."""

import json
import os
import re
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path
from typing import Any

SECONDS = 20
USUAL_FOLDER = ".local/bin"
"""Where pipx and uv put programs, counted from the home folder."""
# An installed guard is known by its whole line, so nothing that goes into it may change.
MENTIONS_GIT = "git |[.]git[^a-z]"
GUARD_IS_OFF = (
    "The gitreview guard cannot start, so this git command was stopped. "
    "Ask the user to install gitreview, or to take its hook out of your settings."
)
_OR_IF_GIT = f" || ! grep -Eq '{MENTIONS_GIT}' || "
# A hook that fails lets the command run, unless it exits with 2. Then Copilot shows no reason.
_STOP = f"{_OR_IF_GIT}sh -c 'echo {GUARD_IS_OFF} >&2; exit 2'"
_DENIAL = json.dumps({"permissionDecision": "deny", "permissionDecisionReason": GUARD_IS_OFF})
_STOP_COPILOT = f"{_OR_IF_GIT}echo '{_DENIAL}'"
_OURS = re.compile(r"""(?:.*[/\\\s"'])?gitreview-hook(?:\.exe)?["']?\s+(\w+)(?: --for \w+)?\s*""")
_OUR_PATH = re.compile(r"""PATH="\$PATH":(?:'[^']*'|"'"|[^\s;&|'])+ """)


def program_folder() -> Path | None:
    """Where this installation's programs are."""
    folders = [os.path.dirname(sys.argv[0]), sysconfig.get_path("scripts"), *os.get_exec_path()]
    found = shutil.which("gitreview-hook", path=os.pathsep.join(filter(None, folders)))
    return Path(found).absolute().parent if found else None


def hook_line(arguments: str, folder: Path | None) -> str:
    """An agent started from the desktop has a short PATH, so the line adds a folder to it.

    A file that a team shares gives no folder, as each member has their own.
    """
    line = f"gitreview-hook {arguments}"
    if os.name == "nt":
        return line
    added = shlex.quote(str(folder)) if folder else f'"$HOME"/{USUAL_FOLDER}'
    otherwise = _STOP_COPILOT if arguments.endswith("copilot") else _STOP
    return f'PATH="$PATH":{added} {line}' + otherwise * arguments.startswith("guard")


def hook_run_by(entry: dict[str, Any]) -> str | None:
    """The name of our hook that an entry in an agent's settings runs."""
    args = entry["args"] if isinstance(entry.get("args"), list) else []
    line = " ".join(map(str, [entry.get("command") or entry.get("bash"), *args]))
    line = line.removesuffix(_STOP).removesuffix(_STOP_COPILOT)
    match = _OURS.fullmatch(_OUR_PATH.sub("", line))
    # A line that does more than run the hook is the user's own.
    return match[1] if match and not set(match[0]) & set(";&|") else None
