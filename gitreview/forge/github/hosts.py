"""Where a GitHub host's API is, and which token it gets.

An address is a host's name, with the port if its HTTPS has an unusual one. Stored origins hold
the name alone, as a teammate's clone may know the host by SSH.
"""

import os
import subprocess
from collections.abc import Callable
from typing import NamedTuple

from gitreview.forge.hosting import sites
from gitreview.git import preferences
from gitreview.model.errors import RemoteError

PUBLIC = "github.com"
_CLOUD_TOKENS = ("GH_TOKEN", "GITHUB_TOKEN")
_SERVER_TOKENS = ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")


class Endpoints(NamedTuple):
    rest: str
    graphql: str


def normal(text: str) -> str:
    """The address in a host's name or URL, however it was typed."""
    address = text.strip().lower().rpartition("://")[2].partition("/")[0].removesuffix(":443")
    host = name_of(address)
    # `github.com-work` is a common name for an SSH alias.
    is_alias = host.startswith(f"{PUBLIC}-") and host.count(".") == 1
    return PUBLIC if is_alias or f".{host}".endswith(f".{PUBLIC}") else address


def name_of(address: str) -> str:
    return address.partition(":")[0]


def is_cloud(address: str) -> bool:
    return address == PUBLIC or address.endswith(".ghe.com")


def workflow_server() -> str:
    return normal(os.environ.get("GITHUB_SERVER_URL", ""))


def _gh_host() -> str:
    return normal(os.environ.get("GH_HOST", ""))


def default_host() -> str:
    return _gh_host() or workflow_server() or PUBLIC


def configured() -> list[str]:
    """The addresses that the user's variables and settings say are GitHub's."""
    settings = map(normal, preferences.settings("review.github.host"))
    return list(filter(None, (_gh_host(), workflow_server(), *settings)))


def is_named(address: str) -> bool:
    """Whether the user has said that this host is GitHub's."""
    if address in configured() or _override("GITHUB_API_URL", address):
        return True
    return (sites.kind_of(address) or sites.default_kind()) == "github"


def _override(variable: str, address: str) -> str:
    return os.environ.get(variable, "") if workflow_server() in ("", address) else ""


def endpoints(address: str) -> Endpoints:
    usual = f"https://api.{address}" if is_cloud(address) else f"https://{address}/api/v3"
    rest = (_override("GITHUB_API_URL", address) or usual).rstrip("/")
    graphql = _override("GITHUB_GRAPHQL_URL", address) or f"{rest.removesuffix('/v3')}/graphql"
    return Endpoints(rest, graphql)


def token(address: str, is_server: Callable[[], bool]) -> str:
    """`is_server` is asked before a host that the user has not named gets a token."""
    if is_cloud(address):
        found, variable = _from_environment(*_CLOUD_TOKENS) or _from_gh(address), _CLOUD_TOKENS[0]
    else:
        found, variable = _server_token(address, is_server), _SERVER_TOKENS[0]
    hint = f"Set {variable}, or run `gh auth login --hostname {address}`."
    if not found:
        message = f"there is no token for {address}"
        if _from_environment(*_SERVER_TOKENS) and not is_cloud(address):
            message += f": {variable} is for GH_HOST, which is {_gh_host()}"
            hint = f"Set GH_HOST to it, or run `gh auth login --hostname {address}`."
        raise RemoteError("no_token", message, hint)
    if not (found.isascii() and found.isprintable()):
        message = f"the token for {address} holds characters that none has"
        raise RemoteError("bad_token", message, hint)
    return found


def _server_token(address: str, is_server: Callable[[], bool]) -> str:
    host = name_of(address)
    found = _from_environment(*_SERVER_TOKENS) if _gh_host() in ("", address, host) else ""
    if address == workflow_server() and os.environ.get("GITHUB_ACTIONS") == "true":
        # Whatever token a workflow has, the server that runs it has given it.
        found = found or _from_environment(*_CLOUD_TOKENS)
    if found and is_named(address):
        return found
    if login := _from_gh(address):
        return found or login
    # Another port may be another program.
    found = found or (_from_gh(host) if host != address else "")
    if found and not (is_named(address) or is_server()):
        raise RemoteError(
            "no_token",
            f"{address} does not answer as a GitHub Enterprise Server, so it got no token",
            f"If it is one, run `git config --add review.github.host {address}`.",
        )
    return found


def _from_environment(*variables: str) -> str:
    return next(filter(None, (os.environ.get(name, "").strip() for name in variables)), "")


def _from_gh(address: str) -> str:
    """Its login's token. With the variables in sight, gh would give those for any host."""
    env = {k: v for k, v in os.environ.items() if k not in (*_CLOUD_TOKENS, *_SERVER_TOKENS)}
    command = ["gh", "auth", "token", "--hostname", address]
    try:
        done = subprocess.run(
            command, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=30, check=False
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return "" if done.returncode else done.stdout.decode(errors="replace").strip()
