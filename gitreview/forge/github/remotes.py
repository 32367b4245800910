"""Which of a clone's remotes are on GitHub."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gitreview.forge.github import hosts
from gitreview.git import remote as network
from gitreview.git.repository import Repository

REPOSITORY = r"(?P<repository>[a-z0-9_][\w.-]*/(?!\.\.?(?:[/#]|$))[\w.-]+?)"
FLAGS = re.IGNORECASE | re.ASCII
_REMOTE_URL = re.compile(
    r"(?:(?P<scheme>[a-z+]+)://)?(?:[^@/]+@)?(?P<host>[a-z0-9_][\w.-]*)"
    rf"(?P<separator>:\d+/|:/?|/){REPOSITORY}(?:\.git)?/?",
    FLAGS,
)


class Remote(NamedTuple):
    name: str | None
    """None if git only pushes there, so that it cannot be fetched from by a name."""
    address: str
    repository: str


def on_github(repo: Repository) -> list[Remote]:
    """The remotes that may be on GitHub, the likeliest home of pull requests first."""

    def rank(name: str) -> tuple[bool, bool, bool]:
        is_ghs_default = repo.setting(f"remote.{name}.gh-resolved") == "base"
        return not is_ghs_default, name != "upstream", name != "origin"

    urls: dict[str, str | None] = {}
    for name in sorted(repo.remotes, key=rank):
        urls |= {url: name for url in network.urls(repo, name) if url not in urls}
    urls |= {url: None for url in network.push_urls(repo) if url not in urls}
    named = hosts.configured()
    found = [
        Remote(name, address, match["repository"])
        for url, name in urls.items()
        if (match := _REMOTE_URL.fullmatch(url))
        for address in _addresses(repo, match, named)
        if "." in address or ":" in address or address in named
    ]
    names = set(map(hosts.name_of, named))
    known = [r for r in found if hosts.is_cloud(r.address) or hosts.name_of(r.address) in names]
    return list(dict.fromkeys(known or found))


def _addresses(repo: Repository, url: re.Match[str], named: list[str]) -> Iterator[str]:
    scheme, host = (url["scheme"] or "").lower(), hosts.normal(url["host"])
    if scheme == "https":
        yield hosts.normal(host + url["separator"].removesuffix("/").removesuffix(":"))
        return
    # Only a setting can tell the HTTPS port of a host that git reaches otherwise.
    with_port = {hosts.name_of(address): address for address in reversed(named)}
    yield with_port.get(host, host)
    is_ssh = "ssh" in scheme or (not scheme and url["separator"] != "/")
    if is_ssh and not (hosts.is_cloud(host) or host in with_port):
        real = hosts.normal(network.ssh_host_name(repo, url["host"]))
        yield with_port.get(real, real)


def holding(repo: Repository, host: str, *names: str) -> list[Remote]:
    wanted = {(host, name.lower()) for name in names}
    return [
        r for r in on_github(repo) if (hosts.name_of(r.address), r.repository.lower()) in wanted
    ]
