"""The addresses that a clone fetches from and pushes to."""

from typing import NamedTuple

from gitreview.git import remote as network
from gitreview.git.repository import Repository


class Remote(NamedTuple):
    name: str | None
    """None if git only pushes there, so that it cannot be fetched from by a name."""
    address: str
    """Its forge's host, with the port if that is unusual."""
    repository: str


def ranked_urls(repo: Repository) -> dict[str, str | None]:
    """Each URL with the name of its remote, the likeliest home of pull requests first."""

    def rank(name: str) -> tuple[bool, bool, bool]:
        is_ghs_default = repo.setting(f"remote.{name}.gh-resolved") == "base"
        return not is_ghs_default, name != "upstream", name != "origin"

    urls: dict[str, str | None] = {}
    for name in sorted(repo.remotes, key=rank):
        urls |= {url: name for url in network.urls(repo, name) if url not in urls}
    return urls | {url: None for url in network.push_urls(repo) if url not in urls}
