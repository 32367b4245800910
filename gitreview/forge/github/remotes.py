"""Which of a clone's remotes are on GitHub."""

import re
from collections.abc import Iterator

from gitreview.forge.github import hosts
from gitreview.forge.hosting import sites
from gitreview.forge.hosting.remotes import Remote as Remote
from gitreview.forge.hosting.remotes import ranked_urls
from gitreview.git import remote as network
from gitreview.git.repository import Repository

REPOSITORY = r"(?P<repository>[a-z0-9_][\w.-]*/(?!\.\.?(?:[/#]|$))[\w.-]+?)"
FLAGS = re.IGNORECASE | re.ASCII
_REMOTE_URL = re.compile(
    r"(?:(?P<scheme>[a-z+]+)://)?(?:[^@/]+@)?(?P<host>[a-z0-9_][\w.-]*)"
    rf"(?P<separator>:\d+/|:/?|/){REPOSITORY}(?:\.git)?/?",
    FLAGS,
)


def on_github(repo: Repository) -> list[Remote]:
    """The remotes that may be on GitHub, the likeliest home of pull requests first."""
    named = hosts.configured()
    found = [
        Remote(name, address, match["repository"])
        for url, name in ranked_urls(repo).items()
        if (match := _REMOTE_URL.fullmatch(url))
        for address in _addresses(repo, match, named)
        if "." in address or ":" in address or address in named or sites.kind_of(address)
    ]
    names = set(map(hosts.name_of, named))
    kinds = {address: sites.kind_of(address) for address in {r.address for r in found}}
    found = [r for r in found if kinds[r.address] in (None, "github")]
    known = [r for r in found if kinds[r.address] or hosts.name_of(r.address) in names]
    if sites.default_kind() not in (None, "github"):
        # A job on Gitea's Actions names its server in GitHub's variables.
        known = [r for r in known if kinds[r.address] or r.address != hosts.workflow_server()]
        found = []
    return list(dict.fromkeys(known or found))


def _addresses(repo: Repository, url: re.Match[str], named: list[str]) -> Iterator[str]:
    scheme, host = (url["scheme"] or "").lower(), hosts.normal(url["host"])
    address = hosts.normal(host + url["separator"].removesuffix("/").removesuffix(":"))
    if scheme == "https" or (scheme == "http" and sites.kind_of(address) not in (None, "github")):
        yield address
        return
    # Only a setting can tell the HTTPS port of a host that git reaches otherwise.
    with_port = {hosts.name_of(each): each for each in reversed(named)}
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
