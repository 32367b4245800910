"""Where a GitHub host's API is, and which token it gets."""

import os
import subprocess
from typing import NamedTuple

from gitreview.model.errors import RemoteError

PUBLIC = "github.com"


class Endpoints(NamedTuple):
    rest: str
    graphql: str


def normal(host: str) -> str:
    host = host.lower()
    # `github.com-work` is a common name for an SSH alias.
    is_alias = host.startswith(f"{PUBLIC}-") and host.count(".") == 1
    return PUBLIC if is_alias or host.endswith(f".{PUBLIC}") else host


def default_host() -> str:
    return normal(os.environ.get("GH_HOST") or PUBLIC)


def is_cloud(host: str) -> bool:
    return host == PUBLIC or host.endswith(".ghe.com")


def endpoints(host: str) -> Endpoints:
    usual = f"https://api.{host}" if is_cloud(host) else f"https://{host}/api/v3"
    rest = (os.environ.get("GITHUB_API_URL") or usual).rstrip("/")
    return Endpoints(
        rest, os.environ.get("GITHUB_GRAPHQL_URL") or f"{rest.removesuffix('/v3')}/graphql"
    )


def token(host: str) -> str:
    """A token for GitHub's own hosts never goes to an Enterprise Server, nor the other way."""
    kind = "TOKEN" if is_cloud(host) else "ENTERPRISE_TOKEN"
    found = os.environ.get(f"GH_{kind}") or os.environ.get(f"GITHUB_{kind}") or _from_gh(host)
    hint = f"Set GH_{kind}, or run `gh auth login --hostname {host}`."
    if not (found := found.strip()):
        raise RemoteError("no_token", f"there is no token for {host}", hint)
    if not (found.isascii() and found.isprintable()):
        raise RemoteError("bad_token", f"the token for {host} holds characters that none has", hint)
    return found


def _from_gh(host: str) -> str:
    command = ["gh", "auth", "token", "--hostname", host]
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=30, check=False
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return "" if done.returncode else done.stdout.decode(errors="replace")
