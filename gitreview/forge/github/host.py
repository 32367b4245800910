"""GitHub as a `Host`."""

import os
from collections.abc import Collection

from gitreview.forge.github import api, hosts
from gitreview.forge.github.client import Client
from gitreview.forge.protocol import NewPull


class GitHub:
    name = "GitHub"

    def __init__(self, client: Client) -> None:
        self._client, self.host = client, client.host

    def pull(self, repository: str, number: int) -> api.GitHubPull:
        return api.GitHubPull(self._client, repository, number)

    def open_pulls(self, repository: str, branch: str, sources: Collection[str]) -> list[int]:
        owners = {source.partition("/")[0].lower() for source in sources}
        pulls = api.open_pulls(self._client, repository, branch)
        return [number for number, owner in pulls if owner.lower() in owners]

    def parent_of(self, repository: str) -> str | None:
        return api.parent_of(self._client, repository)

    def job(self) -> tuple[str, str]:
        is_here = hosts.workflow_server() in ("", self._client.address)
        ref = os.environ.get("GITHUB_REF", "") if is_here else ""
        return os.environ.get("GITHUB_REPOSITORY", ""), ref

    def create(self, new: NewPull) -> int:
        owner = new.source.partition("/")[0]
        head = new.branch if new.source == new.repository else f"{owner}:{new.branch}"
        fields = {"title": new.title, "body": new.body, "base": new.target, "head": head}
        return self._client.post(f"/repos/{new.repository}/pulls", fields, "number", int)

    def ask_to_review(self, repository: str, number: int, login: str) -> None:
        url = self._client.url(f"/repos/{repository}/pulls/{number}/requested_reviewers")
        self._client.change("POST", url, {"reviewers": [login]})
