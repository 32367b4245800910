"""Ask git questions in a way that writes nothing, fetches nothing and starts no other program."""

import os
import subprocess
import time

from gitreview.guard.shell.syntax import TooComplex

Config = dict[str, list[str]]
_SAFE = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    # Before git 2.45, this is what stops a partial clone from fetching.
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_TERMINAL_PROMPT": "0",
}
LOCATION_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR")


def ask(
    cwd: str, deadline: float, *args: str, env: dict[str, str] | None = None, stdin: str = ""
) -> str | None:
    """What git prints, or None if it fails."""
    inherited = {k: v for k, v in os.environ.items() if k not in LOCATION_VARIABLES}
    try:
        done = subprocess.run(
            ["git", "-C", cwd, "-c", "core.fsmonitor=", *args],
            env=inherited | _SAFE | (env or {}),
            input=os.fsencode(stdin),
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            timeout=deadline - time.monotonic(),
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise TooComplex from None
    except ValueError:
        # No such argument can be given to git, so it names nothing.
        return None
    return None if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")


def read_config(cwd: str, deadline: float, env: dict[str, str] | None = None) -> Config:
    config: Config = {}
    for record in (ask(cwd, deadline, "config", "--list", "-z", env=env) or "").split("\0")[:-1]:
        key, has_value, value = record.partition("\n")
        config.setdefault(key, []).append(value if has_value else "true")
    return config


def canonical(key: str) -> str:
    """A config key as git prints it: only a subsection keeps its case."""
    parts = key.split(".")
    parts[0], parts[-1] = parts[0].lower(), parts[-1].lower()
    return ".".join(parts)


def is_true(value: str | None, default: bool = False) -> bool:
    return default if value is None else value.lower() not in ("false", "no", "off", "0", "")
