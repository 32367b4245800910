"""A project, in a group within a group, on the fake GitLab."""

import os

from fake_gitlab import FakeGitLab


class GitLabServer:
    name, can_resolve, has_pending_reviews = "GitLab", True, False
    repository = "octo/web/shop"

    def __init__(self, request, repo, stack):
        self.origin, self.repo = request.getfixturevalue("origin"), repo
        self.wire = self.lab = stack.enter_context(FakeGitLab())
        self.project = self.lab.project(self.repository, self.origin.path)
        self.remote = f"{self.lab.url}/{self.repository}.git"
        repo.git("config", "--global", f"url.{self.origin.path.as_uri()}.insteadOf", self.remote)
        repo.git("config", "--global", "review.forge", "gitlab")
        repo.git("config", "--global", "review.gitlab.writeInterval", "0")
        repo.git("remote", "set-url", "origin", self.remote)

    @property
    def request(self):
        return self.project.requests[1]

    def call(self, login, method, path, /, **fields):
        prefix = f"/projects/{self.project.id}/merge_requests/1"
        return self.lab.call(login, method, prefix + path, **fields)

    def sign_in(self, login):
        os.environ["GITLAB_TOKEN"] = self.lab.token(login)

    def clone(self, name):
        return self.repo.clone(name, url=self.remote)

    def push(self, *args):
        self.repo.git("push", "--quiet", "--set-upstream", "origin", *args)

    def open_pull(self):
        fields = {"source_branch": "fix", "target_branch": "main", "title": "Guard the average"}
        path = f"/projects/{self.project.id}/merge_requests"
        self.url = self.lab.call("ada", "POST", path, **fields)["web_url"]

    def pulls(self):
        return [
            (r.branch, r.target, r.title, r.description) for r in self.project.requests.values()
        ]

    def ask(self, login):
        self.request.reviewers.append(self.lab.user(login))

    def asked(self):
        return [user["username"] for user in self.request.reviewers]

    def review(self, login, verdict, body):
        assert verdict == "approve", "GitLab's pages tie no summary to a verdict"
        self.call(login, "POST", "/approve")

    def position(self, path, line, side="new"):
        self.request.refresh()
        file, name = self.request.files()[path], "right" if side == "new" else "left"
        row = next(row for hunk in file.hunks for row in hunk if getattr(row, name) == line)
        place = {"old_path": file.previous, "new_path": path, "position_type": "text"}
        return self.request.refs | place | {"old_line": row.left, "new_line": row.right}

    def comment(self, login, path, line, body, side="new"):
        position = self.position(path, line, side)
        made = self.call(login, "POST", "/discussions", body=body, position=position)
        return f"/discussions/{made['id']}", made["notes"][0]["id"]

    def reply(self, login, to, body):
        return to[0], self.call(login, "POST", f"{to[0]}/notes", body=body)["id"]

    def draft(self, login, path, line, body):
        self.call(login, "POST", "/draft_notes", note=body, position=self.position(path, line))

    def edit(self, login, comment, body):
        self.call(login, "PUT", f"{comment[0]}/notes/{comment[1]}", body=body)

    def delete(self, login, comment):
        self.call(login, "DELETE", f"{comment[0]}/notes/{comment[1]}")

    def remark(self, login, body):
        self.call(login, "POST", "/notes", body=body)

    def merge(self):
        return self.call("ada", "PUT", "/merge")["merge_commit_sha"]

    def notes(self):
        return [note for discussion in self.request.discussions for note in discussion["notes"]]

    def texts(self):
        return [note["body"] for note in self.notes() if not note["system"]]

    def verdicts(self):
        words = {"approved this merge request": "approve", "requested changes": "request_changes"}
        given = (note for note in self.notes() if note["system"] and note["body"] in words)
        return [(note["author"]["username"], words[note["body"]]) for note in given]
