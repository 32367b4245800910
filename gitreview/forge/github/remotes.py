"""Which of a clone's remotes are on GitHub."""

import re
from typing import NamedTuple

from gitreview.forge.github import hosts
from gitreview.git import remote as network
from gitreview.git.repository import Repository

HOST = r"(?P<host>[a-z0-9][a-z0-9.-]*)"
REPOSITORY = r"(?P<repository>[a-z0-9_][\w.-]*/(?!\.\.?(?:[/#]|$))[\w.-]+?)"
FLAGS = re.IGNORECASE | re.ASCII
_REMOTE_URL = re.compile(
    rf"(?:[a-z+]+://)?(?:[^@/]+@)?{HOST}(?::\d+/|:/?|/){REPOSITORY}(?:\.git)?/?", FLAGS
)


class Remote(NamedTuple):
    name: str
    host: str
    repository: str


def on_github(repo: Repository) -> list[Remote]:
    """The remotes that may be on GitHub, the likeliest home of pull requests first."""
    found = [
        Remote(name, hosts.normal(match["host"]), match["repository"])
        for name in repo.remotes
        for url in network.urls(repo, name)
        if (match := _REMOTE_URL.fullmatch(url)) and "." in match["host"]
    ]
    known = [r for r in found if hosts.is_cloud(r.host) or r.host == hosts.default_host()]

    def rank(remote: Remote) -> tuple[bool, bool, bool]:
        is_ghs_default = repo.setting(f"remote.{remote.name}.gh-resolved") == "base"
        return not is_ghs_default, remote.name != "upstream", remote.name != "origin"

    return sorted(dict.fromkeys(known or found), key=rank)


def name_for(repo: Repository, host: str, *names: str) -> str | None:
    wanted = {(host, name.lower()) for name in names}
    remotes = on_github(repo)
    return next((r.name for r in remotes if (r.host, r.repository.lower()) in wanted), None)
