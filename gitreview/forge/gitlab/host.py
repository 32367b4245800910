"""A GitLab as a `Host`."""

import os
from collections.abc import Collection

from gitreview.forge.gitlab import markup, wire
from gitreview.forge.gitlab.api import GitLabPull
from gitreview.forge.gitlab.client import Client
from gitreview.forge.hosting.sites import Site
from gitreview.forge.hosting.tokens import Token
from gitreview.forge.protocol import Missing, NewPull, Notify


class GitLab:
    def __init__(self, site: Site, token: Token, notify: Notify) -> None:
        self.client = Client(site, token, notify)
        self.name, self.host = self.client.name, site.host

    def pull(self, repository: str, number: int) -> GitLabPull:
        return GitLabPull(self.client, repository, number)

    def open_pulls(self, repository: str, branch: str, sources: Collection[str]) -> list[int]:
        path = self.client.requests_of(repository)
        query = {"source_branch": branch, "state": "opened"}
        found, _ = self.client.every(path, list[wire.MergeRequest], **query)
        ours = {each.id for each in map(self.client.project, sources if found else ()) if each}
        return [
            each.iid
            for each in found
            if each.source_project_id in ours or (repository in sources and not each.is_from_a_fork)
        ]

    def parent_of(self, repository: str) -> str | None:
        project = self.client.project(repository)
        parent = project and project.forked_from_project
        return parent.path_with_namespace if parent else None

    def job(self) -> tuple[str, str]:
        names = "CI_MERGE_REQUEST_PROJECT_PATH", "CI_MERGE_REQUEST_REF_PATH"
        return os.environ.get(names[0], ""), os.environ.get(names[1], "")

    def create(self, new: NewPull) -> int:
        fields: dict[str, object] = {
            "source_branch": new.branch,
            "target_branch": new.target,
            "title": new.title,
            # Quick actions run in a description too.
            "description": markup.for_gitlab(new.body),
        }
        if new.source != new.repository:
            if (target := self.client.project(new.repository)) is None:
                message = f"{self.host} does not show the project {new.repository}"
                raise Missing("forge_not_found", message, self.client.access_hint)
            fields["target_project_id"] = target.id
        path = self.client.requests_of(new.source)
        return self.client.write("POST", path, fields, wire.MergeRequest).iid

    def ask_to_review(self, repository: str, number: int, login: str) -> None:
        """The list is replaced whole. A name that GitLab will not take is just dropped."""
        client, path = self.client, f"{self.client.requests_of(repository)}/{number}"
        users = client.read(path, wire.MergeRequest).reviewers or []
        if found := client.read("/users", list[wire.User], username=login):
            client.change("PUT", client.url(path), {"reviewer_ids": [u.id for u in users + found]})
