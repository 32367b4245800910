"""The calls that we make about one pull request."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeVar

import msgspec

from gitreview.forge.github import wire
from gitreview.forge.github.client import Client, Rejected, Uncertain
from gitreview.model.events import Pull

T = TypeVar("T")

_PAGE = 100
_PULL = """query Pull($o: String!, $r: String!, $n: Int!) { repository(owner: $o, name: $r) {
    nameWithOwner pullRequest(number: $n) {
        id url title state viewerDidAuthor baseRefName baseRefOid headRefName headRefOid
        changedFiles headRepository { nameWithOwner } } } }"""
_FOR_BRANCH = """query PullForBranch($o: String!, $r: String!, $b: String!, $after: String) {
    repository(owner: $o, name: $r) {
        pullRequests(headRefName: $b, states: [OPEN], first: 50, after: $after) {
            pageInfo { ...Page } nodes { number headRepositoryOwner { login } } } } }"""
_PARENT = """query Parent($o: String!, $r: String!) {
    repository(owner: $o, name: $r) { parent { nameWithOwner } } }"""
_LIST = """query %s($id: ID!, $first: Int!, $after: String) { node(id: $id) { ... on %s {
    %s(first: $first, after: $after) { pageInfo { ...Page } nodes { ...%s } } } } }"""


class Snapshot(NamedTuple):
    """A pull request as it was read, every page of it."""

    request: wire.PullRequest
    threads: list[wire.Thread]
    reviews: list[wire.Review]
    remarks: list[wire.Remark]
    is_whole: bool
    """GitHub left no gap in any list, so whatever is absent has been deleted."""

    @property
    def pending(self) -> wire.Review | None:
        """The caller's own unsubmitted review."""
        mine = [review for review in self.reviews if review.is_pending and review.viewer_did_author]
        return mine[-1] if mine else None


class _Candidate(wire.Wire):
    number: int
    head_repository_owner: wire.Actor | None = None


def open_pulls(client: Client, repository: str, branch: str) -> Iterator[tuple[int, str]]:
    """The open pull requests from branches of this name: number, and whose branch it is."""
    after = None
    while True:
        data = _call(client, _FOR_BRANCH, **_owner_and_name(repository), b=branch, after=after)
        page = _at(data, wire.Page[_Candidate], "repository", "pullRequests")
        for found in page.nodes or ():
            if found and found.head_repository_owner:
                yield found.number, found.head_repository_owner.login
        if not page.page_info.has_next_page:
            return
        after = page.page_info.end_cursor


def parent_of(client: Client, repository: str) -> str | None:
    try:
        data = _call(client, _PARENT, **_owner_and_name(repository))
        return _at(data, wire.Repository, "repository", "parent").name_with_owner
    except Rejected:
        return None


class PullApi:
    """Making one finds the pull request, under its repository's present name."""

    def __init__(self, client: Client, asked: Pull) -> None:
        self.client = client
        self.asked = self.pull = asked
        self.request = self._read_request()
        self._is_fresh = True
        self._gaps = 0

    @property
    def path(self) -> str:
        return f"/repos/{self.pull.repository}/pulls/{self.pull.number}"

    def _read_request(self) -> wire.PullRequest:
        names = _owner_and_name(self.pull.repository)
        data = _call(self.client, _PULL, **names, n=self.pull.number)
        name = _at(data, wire.Repository, "repository").name_with_owner
        self.pull = Pull(self.pull.host, name, self.pull.number)
        return _at(data, wire.PullRequest, "repository", "pullRequest")

    def snapshot(self) -> Snapshot:
        if not self._is_fresh:
            self.request = self._read_request()
        self._is_fresh, self._gaps = False, 0
        return Snapshot(
            self.request, self.threads(), self.reviews(), self.remarks(), not self._gaps
        )

    def threads(self) -> list[wire.Thread]:
        threads = self._list("Threads", "reviewThreads", wire.Page[wire.Thread], "Thread")
        for thread in threads:
            first = thread.comments
            self._gaps += first.nodes is None or None in first.nodes
            if first.page_info.has_next_page:
                query = _LIST % ("MoreComments", "PullRequestReviewThread", "comments", "Comment")
                kind = wire.Page[wire.Comment]
                more = self._pages(query, thread.id, "comments", kind, first.page_info.end_cursor)
                first.nodes = [*thread.all_comments, *more]
        return threads

    def reviews(self) -> list[wire.Review]:
        return self._list("Reviews", "reviews", wire.Page[wire.Review], "Review")

    def remarks(self) -> list[wire.Remark]:
        return self._list("Conversation", "comments", wire.Page[wire.Remark], "Remark")

    def files(self) -> list[wire.File]:
        pages = self.client.pages(f"{self.path}/files", list[wire.File])
        return [file for page in pages for file in page]

    def reply(self, root: wire.Comment, body: str) -> int:
        """By REST, which fails while a review is pending, where GraphQL would hide the reply."""
        path = f"{self.path}/comments/{root.number}/replies"
        return self.client.post(path, {"body": body}, wire.Created).id

    def remark(self, body: str) -> wire.Remark:
        selection = "commentEdge { node { ...Remark } }"
        data = self._mutate("addComment", selection, subjectId=self.request.id, body=body)
        return _at(data, wire.Remark, "commentEdge", "node")

    def edit(self, comment: wire.Comment, body: str) -> wire.Comment:
        field = "pullRequestReviewComment"
        inputs = {"pullRequestReviewCommentId": comment.id, "body": body}
        data = self._mutate("updatePullRequestReviewComment", f"{field} {{ ...Comment }}", **inputs)
        return _at(data, wire.Comment, field)

    def delete(self, comment: wire.Comment) -> None:
        self._mutate("deletePullRequestReviewComment", "clientMutationId", id=comment.id)

    def set_resolved(self, thread: wire.Thread, resolved: bool) -> None:
        name = "resolveReviewThread" if resolved else "unresolveReviewThread"
        _at(self._mutate(name, "thread { id }", threadId=thread.id), wire.Node, "thread")

    def begin_review(self, body: str, threads: list[dict[str, Any]]) -> wire.Review:
        """Make a pending review of the present head."""
        inputs = {"pullRequestId": self.request.id, "commitOID": self.request.head_ref_oid}
        selection = "pullRequestReview { ...Review }"
        data = self._mutate("addPullRequestReview", selection, **inputs, body=body, threads=threads)
        return _at(data, wire.Review, "pullRequestReview")

    def add_thread(self, review: wire.Review, thread: dict[str, Any]) -> None:
        self._mutate(
            "addPullRequestReviewThread", "thread { id }", pullRequestReviewId=review.id, **thread
        )

    def add_reply(self, review: wire.Review, thread: wire.Thread, body: str) -> None:
        inputs = {"pullRequestReviewId": review.id, "pullRequestReviewThreadId": thread.id}
        self._mutate("addPullRequestReviewThreadReply", "comment { id }", **inputs, body=body)

    def submit(self, review: wire.Review, event: str, body: str | None) -> wire.Review:
        inputs = {"pullRequestReviewId": review.id, "event": event} | (
            {"body": body} if body else {}
        )
        data = self._mutate("submitPullRequestReview", "pullRequestReview { ...Review }", **inputs)
        return _at(data, wire.Review, "pullRequestReview")

    def discard(self, review: wire.Review) -> None:
        self._mutate("deletePullRequestReview", "clientMutationId", pullRequestReviewId=review.id)

    def _mutate(self, name: str, selection: str, **inputs: object) -> dict[str, Any]:
        title = name[0].upper() + name[1:]
        document = f"mutation {title}($i: {title}Input!) {{ {name}(input: $i) {{ {selection} }} }}"
        return _at(_call(self.client, document, i=inputs), dict[str, Any], name)

    def _list(self, name: str, field: str, kind: type[wire.Page[T]], fragment: str) -> list[T]:
        query = _LIST % (name, "PullRequest", field, fragment)
        return self._pages(query, self.request.id, field, kind, None)

    def _pages(
        self, query: str, id: str, field: str, kind: type[wire.Page[T]], after: str | None
    ) -> list[T]:
        found: list[T] = []
        while True:
            page = _at(
                _call(self.client, query, id=id, first=_PAGE, after=after), kind, "node", field
            )
            self._gaps += page.nodes is None or None in page.nodes
            found += filter(None, page.nodes or ())
            if not page.page_info.has_next_page:
                return found
            if page.page_info.end_cursor in (None, after):
                raise _unusable("a page that leads nowhere")
            after = page.page_info.end_cursor
            self.client.notify(
                f"Reading {self.pull.repository}#{self.pull.number}: {len(found)} {field}"
            )


def _call(client: Client, operation: str, **variables: Any) -> dict[str, Any]:
    """Send an operation with just the fragments that it uses."""
    parts = [operation]
    for part in parts:
        for name in re.findall(r"\.\.\.(\w+)", part):
            if wire.FRAGMENTS[name] not in parts:
                parts.append(wire.FRAGMENTS[name])
    return client.graphql("\n".join(parts), dict[str, Any], **variables)


def _at(data: Any, kind: type[T], *path: str) -> T:
    for key in path:
        data = data.get(key) if isinstance(data, dict) else None
        if data is None:
            hint = "Check the name and number, and what the token may do."
            raise Rejected("github_not_found", f"GitHub gave no {key}", hint)
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError as error:
        raise _unusable(str(error)) from None


def _unusable(what: str) -> Uncertain:
    return Uncertain("github_failed", f"GitHub gave no usable answer ({what})", "Try again.")


def _owner_and_name(repository: str) -> dict[str, str]:
    owner, _, name = repository.partition("/")
    return {"o": owner, "r": name}
