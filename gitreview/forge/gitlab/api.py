"""GitLab as a `Forge`: the calls that we make about one merge request.

No draft is ever made or published. A review's comments are posted one by one, then its verdict
is given, and its summary comes last: until that is there, the next push carries on.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, TypeVar

from gitreview.forge import wording
from gitreview.forge.gitlab import markup, positions, reading, verdicts, wire
from gitreview.forge.gitlab.client import Client
from gitreview.forge.hosting import sites
from gitreview.forge.hosting.client import field
from gitreview.forge.protocol import Missing, Position, Rejected, VerdictRefused
from gitreview.forge.results import Kind
from gitreview.forge.snapshot import ChangedFile, Comment, Remark, Request, Review, Snapshot, Thread
from gitreview.git.repository import Repository
from gitreview.git.retrying import attempts
from gitreview.model import origins
from gitreview.model.errors import RemoteError
from gitreview.model.events import Pull, Verdict

T = TypeVar("T")

_PATIENCE_SECONDS = 10
_STATES = {"merged": "merged", "closed": "closed"}
_REQUEST_CHANGES = """mutation($path: ID!, $iid: String!) {
    mergeRequestRequestChanges(input: {projectPath: $path, iid: $iid}) { errors } }"""


class GitLabPull:
    name = "GitLab"
    system = origins.GITLAB

    def __init__(self, client: Client, repository: str, number: int) -> None:
        self._client, self.address = client, client.address
        self._project = project = client.project(repository)
        self._path = f"{client.requests_of(repository)}/{number}"
        self.asked = Pull(client.host, repository, number)
        self.pull = Pull(
            client.host, project.path_with_namespace if project else repository, number
        )
        self.head_ref = f"refs/merge-requests/{number}/head"
        self.clone_url = f"{client.site.url}/{self.pull.repository}.git"
        self._notices: list[str] = []
        self._threads: dict[str, Thread] = {}
        self._my_verdict: Review | None = None
        self._taken: list[Comment] = []
        self._read_request()
        self._is_fresh = True

    def can_send(self, kind: Kind) -> bool:
        return True

    def remotes_of(self, repo: Repository, repository: str) -> list[str | None]:
        earlier = [self.asked.repository] if repository == self.pull.repository else []
        return sites.remotes_of(repo, self._client.site, repository, *earlier)

    def _read_request(self) -> None:
        client = self._client
        # GitLab works out the diff of a new head in the background.
        for _ in attempts(_PATIENCE_SECONDS, longest_pause=2):
            found = client.read(self._path, wire.MergeRequest)
            self._refs = found.diff_refs or wire.DiffRefs()
            if found.state != "opened" or (found.sha and found.sha == self._refs.head_sha):
                break
        if (head := self._refs.head_sha or found.sha) is None:
            hint = "Push its branch, then run the command again."
            raise Rejected("forge_rejected", f"{found.web_url} has no commits", hint)
        target = self._project.id if self._project else found.target_project_id
        if target:
            self._path = f"/projects/{target}/merge_requests/{found.iid}"
        source: str | None = self.pull.repository
        if found.source_project_id != target:
            fork = client.project(found.source_project_id) if found.source_project_id else None
            source = fork.path_with_namespace if fork else None
        fields = {
            "id": str(found.id),
            "url": found.web_url,
            "title": found.title,
            "body": markup.from_gitlab(found.description or ""),
            "login": found.author and found.author.username,
            "reviewers": [user.username for user in found.reviewers or ()],
            "me": client.me.username,
            "is_mine": found.author == client.me,
            "state": _STATES.get(found.state, "open"),
            # A fast-forward makes no commit.
            "merge_commit": found.merge_commit_sha or found.squash_commit_sha or head,
            "base_branch": found.target_branch,
            "base": self._refs.base_sha or head,
            "head_branch": found.source_branch,
            "head": head,
            "head_repository": source,
        }
        self.request = client.decode(fields, Request)
        self._reader = reading.Reader(found, client.me, head)

    def snapshot(self) -> Snapshot:
        if not self._is_fresh:
            self._read_request()
        self._is_fresh, reader = False, self._reader
        path = f"{self._path}/discussions"
        discussions, is_whole = self._client.every(path, list[wire.Discussion])
        drafts = self._listed("draft_notes", list[wire.Draft], "none of yours are pulled")
        found = reader.snapshot(discussions, drafts)
        notes, approvals = verdicts.notes_in(discussions), self._approvals()
        loss = "a verdict may not say which commit it is for"
        versions = self._listed("versions", list[wire.Version], loss) if notes or approvals else []
        recorded = verdicts.recorded(reader, notes, versions)
        self._my_verdict = next((each for each in reversed(recorded) if each.is_mine), None)
        self._threads = {c.id: thread for thread in found.threads for c in thread.comments}
        approvers = None if approvals is None else frozenset(a.user.username for a in approvals)
        reviews = verdicts.joined(found.reviews, recorded, approvers)
        reviews += verdicts.unrecorded(reader, approvals or (), reviews, versions)
        return found._replace(
            reviews=reviews, is_whole=is_whole, approvers=approvers, notices=tuple(self._notices)
        )

    def _if_offered(self, what: str, read: Callable[[], T], loss: str) -> T | None:
        """What a server answers depends on its age, its edition and the token."""
        try:
            return read()
        except Rejected:
            self._notices.append(f"this GitLab does not list {what.replace('_', ' ')}, so {loss}")
            return None

    def _listed(self, what: str, kind: type[list[T]], loss: str) -> list[T]:
        path = f"{self._path}/{what}"
        return self._if_offered(what, lambda: self._client.every(path, kind)[0], loss) or []

    def _approvals(self) -> list[wire.Approval] | None:
        return self._if_offered(
            "approvals",
            lambda: self._client.read(f"{self._path}/approvals", wire.Approvals).approved_by,
            "those shown here may be incomplete or since revoked",
        )

    def _has_my_approval(self) -> bool | None:
        approvals = self._approvals()
        return None if approvals is None else any(a.user == self._client.me for a in approvals)

    def files(self) -> list[ChangedFile]:
        return [
            ChangedFile(path=each.new_path, old_path=each.old_path, patch=each.diff)
            for each in self._client.every(f"{self._path}/diffs", list[wire.Diff])[0]
        ]

    def remark(self, body: str) -> Remark:
        return self._reader.remark(self._post_note(markup.for_gitlab(body)))

    def _post_note(self, body: str) -> wire.Note:
        """As a plain note if it can be, since a discussion would wait to be resolved."""
        write, fields = self._client.write, {"body": body}
        with suppress(Missing):
            return write("POST", f"{self._path}/notes", fields, wire.Note)
        return write("POST", f"{self._path}/discussions", fields, wire.Discussion).notes[0]

    def reply(self, thread: Thread, body: str) -> str:
        return self._write_in(thread, "POST", "notes", body).key

    def edit(self, comment: Comment, body: str) -> Comment:
        return self._write_in(self._threads[comment.id], "PUT", f"notes/{comment.id}", body)

    def _write_in(self, thread: Thread, method: str, path: str, body: str) -> Comment:
        fields = {"body": markup.for_gitlab(body, positions.lines_in(thread))}
        path = f"{self._path}/discussions/{thread.id}/{path}"
        note = self._client.write(method, path, fields, wire.Note)
        return self._reader.thread(thread.id, [note]).comments[0]

    def delete(self, comment: Comment) -> None:
        path = f"{self._path}/discussions/{self._threads[comment.id].id}/notes/{comment.id}"
        self._client.change("DELETE", self._client.url(path))

    def set_resolved(self, thread: Thread, resolved: bool) -> None:
        url = self._client.url(f"{self._path}/discussions/{thread.id}")
        self._client.change("PUT", url, {"resolved": resolved})

    def begin_review(self, body: str, threads: Sequence[tuple[Position, str]]) -> Review:
        """It takes no threads here, so that each is added, and may be refused, by itself."""
        self._taken = []
        return Review(id="", body=body, created=datetime.now(UTC), commit=self.request.head)

    def add_to_review(self, review: Review, at: Position | Thread, body: str) -> None:
        if isinstance(at, Thread):
            self._taken.append(self._write_in(at, "POST", "notes", body))
            return
        fields = {
            "body": markup.for_gitlab(body, at.lines[1] - at.lines[0] + 1 if at.lines else 1),
            "position": positions.for_gitlab(at, self._refs),
        }
        made = self._client.write("POST", f"{self._path}/discussions", fields, wire.Discussion)
        self._taken += self._reader.thread(made.id, made.notes).comments

    def taken(self, review: Review) -> list[Comment]:
        return self._taken

    def submit(self, review: Review, verdict: Verdict, body: str) -> Review | None:
        if verdict == "approve":
            self._approve()
        elif verdict == "request_changes":
            self._request_changes()
        elif not wording.unmarked(body):
            return None
        note = self._post_note(reading.summary_note(body, verdict, self.request.head))
        return self._reader.summary(note)

    def discard(self, review: Review) -> None:
        """Nothing is ever pending."""

    def _approve(self) -> None:
        if self._has_my_approval():
            return
        try:
            self._act("approve", {"sha": self.request.head})
        except RemoteError as error:
            # A refused approval is a 401, though the token was good a moment ago.
            if not (isinstance(error, Rejected) or error.code == "bad_token"):
                raise
            # So is a second one, which only a list of approvals would have told.
            if self._has_my_approval() is not None or not self._have_given("approve"):
                raise VerdictRefused("GitLab did not take the approval of this commit") from None

    def _have_given(self, verdict: Verdict) -> bool:
        last = self._my_verdict
        return last is not None and (last.verdict, last.commit) == (verdict, self.request.head)

    def _request_changes(self) -> None:
        if self._has_my_approval() is not False:
            with suppress(Missing):
                self._act("unapprove", None)
        if self._have_given("request_changes"):
            return
        if self.request.me not in self.request.reviewers:
            raise VerdictRefused(
                "GitLab takes a request for changes only from an assigned reviewer"
            )
        variables = {"path": self.pull.repository, "iid": str(self.pull.number)}
        body = {"query": _REQUEST_CHANGES, "variables": variables}
        with suppress(Rejected):
            answer = self._client.change("POST", f"{self._client.site.url}/api/graphql", body)
            match field(answer, "data"):
                case {"mergeRequestRequestChanges": {"errors": []}}:
                    return
        raise VerdictRefused("this GitLab did not take the request for changes")

    def _act(self, action: str, fields: dict[str, Any] | None) -> None:
        self._client.change("POST", self._client.url(f"{self._path}/{action}"), fields)
