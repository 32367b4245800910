"""A Gitea or a Forgejo as a `Host`."""

import os
from collections.abc import Collection

from gitreview.forge.gitea import wire
from gitreview.forge.gitea.api import GiteaPull
from gitreview.forge.gitea.client import Client
from gitreview.forge.hosting.sites import Site
from gitreview.forge.hosting.tokens import Token
from gitreview.forge.protocol import NewPull, Notify


class Gitea:
    def __init__(self, site: Site, token: Token, notify: Notify) -> None:
        self.client = Client(site, token, notify)
        self.name, self.host = self.client.name, site.host

    def pull(self, repository: str, number: int) -> GiteaPull:
        return GiteaPull(self.client, repository, number)

    def open_pulls(self, repository: str, branch: str, sources: Collection[str]) -> list[int]:
        """The list has no filter by branch."""
        pulls, _ = self.client.every(f"/repos/{repository}/pulls", list[wire.Pull], state="open")
        names = {source.lower() for source in sources}
        return [
            pull.number
            for pull in pulls
            if pull.head.label == branch and pull.head.repo and pull.base.repo
            # Its own branches go by the name that was asked for, which may since have changed.
            if (
                repository if pull.head.repo == pull.base.repo else pull.head.repo.full_name
            ).lower()
            in names
        ]

    def parent_of(self, repository: str) -> str | None:
        parent = self.client.read(f"/repos/{repository}", wire.Repository).parent
        return parent.full_name if parent else None

    def job(self) -> tuple[str, str]:
        """Its Actions set GitHub's variables."""
        return os.environ.get("GITHUB_REPOSITORY", ""), os.environ.get("GITHUB_REF", "")

    def create(self, new: NewPull) -> int:
        owner = new.source.partition("/")[0]
        head = new.branch if new.source == new.repository else f"{owner}:{new.branch}"
        fields = {"title": new.title, "body": new.body, "base": new.target, "head": head}
        return self.client.write("POST", f"/repos/{new.repository}/pulls", fields, wire.Pull).number

    def ask_to_review(self, repository: str, number: int, login: str) -> None:
        url = self.client.url(f"/repos/{repository}/pulls/{number}/requested_reviewers")
        self.client.change("POST", url, {"reviewers": [login]})
