"""The user's colour, pager, editor and other settings, as git works them out."""

import os
from pathlib import Path

from gitreview.git.process import Git


def wants_colour(is_terminal: bool) -> bool:
    """`color.review`, else `color.ui`."""
    return _ask("config", "--get-colorbool", "color.review", str(is_terminal).lower()) == "true"


def pager() -> str | None:
    own = _ask("config", "pager.review")
    if own is not None and own.lower() in ("false", "no", "off", "0"):
        return None
    command = _ask("var", "GIT_PAGER")
    return None if command in ("", "cat") else command


def settings(key: str) -> list[str]:
    """Every value of a key, in a repository or outside one."""
    return (_ask("config", "--get-all", key) or "").splitlines()


def for_url(section: str, url: str) -> dict[str, str]:
    """A section's values as they hold for a URL, by their names in lower case."""
    records = (_ask("config", "-z", "--get-urlmatch", section, url) or "").split("\0")[:-1]
    return dict(record.removeprefix(f"{section}.").partition("\n")[::2] for record in records)


def credential(url: str) -> dict[str, str]:
    """What git's credential helpers hold for a URL. Nobody is asked for a password."""
    silent = {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "", "GCM_INTERACTIVE": "never"}
    command = ("-c", "credential.interactive=false", "credential", "fill")
    done = Git(Path(), os.environ).attempt(*command, stdin=f"url={url}\n".encode(), env=silent)
    lines = [] if done.returncode else os.fsdecode(done.stdout).splitlines()
    return dict(line.partition("=")[::2] for line in lines)


def editor() -> str | None:
    return _ask("var", "GIT_EDITOR")


def _ask(*args: str) -> str | None:
    return Git(Path(), os.environ).answer(*args)
