"""GitHub as a `Forge`: the calls that we make about one pull request."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from gitreview.forge import wording
from gitreview.forge.github import remotes, wire
from gitreview.forge.github.client import Client, Overloaded
from gitreview.forge.protocol import Missing, Position, Rejected
from gitreview.forge.results import Kind
from gitreview.forge.snapshot import (
    Comment,
    Remark,
    Request,
    Review,
    Snapshot,
    Thread,
    pending_comments,
)
from gitreview.git.repository import Repository
from gitreview.model import origins
from gitreview.model.events import Pull

T = TypeVar("T")
Node = dict[str, Any]

_PAGE = 100
_IN_REPOSITORY = "query %s($o: String!, $r: String!%s) { repository(owner: $o, name: $r) { %s } }"
_PULL = _IN_REPOSITORY % (
    "Pull",
    ", $n: Int!",
    "nameWithOwner pullRequest(number: $n) {...Request}",
)
_PARENT = _IN_REPOSITORY % ("Parent", "", "parent { nameWithOwner }")
_FOR_BRANCH = _IN_REPOSITORY % (
    "PullForBranch",
    ", $b: String!, $first: Int!, $after: String",
    """pullRequests(headRefName: $b, states: [OPEN], first: $first, after: $after) {
        pageInfo { ...Page } nodes { number isCrossRepository headRepositoryOwner { login } } }""",
)
_LIST = """query %s($id: ID!, $first: Int!, $after: String%s) { node(id: $id) { ... on %s {
    %s(first: $first, after: $after) { pageInfo { ...Page } nodes { ...%s } } } } }"""


def open_pulls(client: Client, repository: str, branch: str) -> Iterator[tuple[int, str]]:
    """The open pull requests from branches of this name: number, and whose branch it is.

    The repository's own branches go by the owner that was asked for, who may since have changed.
    """
    names, path = _owner_and_name(repository), ("repository", "pullRequests")
    for node in _nodes(client, _FOR_BRANCH, path, None, **names, b=branch, first=_PAGE // 2):
        if node and node.get("headRepositoryOwner"):
            is_fork = _at(client, node, bool, "isCrossRepository")
            owner = _at(client, node, str, "headRepositoryOwner", "login")
            yield _at(client, node, int, "number"), owner if is_fork else names["o"]


def parent_of(client: Client, repository: str) -> str:
    data = _call(client, _PARENT, _owner_and_name(repository))
    return _at(client, data, str, "repository", "parent", "nameWithOwner")


class GitHubPull:
    name = "GitHub"
    system = origins.GITHUB

    def __init__(self, client: Client, repository: str, number: int) -> None:
        self.client, self.address = client, client.address
        self.asked = self.pull = Pull(client.host, repository, number)
        self.request = self._read_request()
        self.head_ref = f"refs/pull/{number}/head"
        self.clone_url = f"https://{client.address}/{self.pull.repository}.git"
        self.path = f"/repos/{self.pull.repository}/pulls/{number}"
        self._is_fresh = True
        self._gaps = 0

    def can_send(self, kind: Kind) -> bool:
        return True

    def remotes_of(self, repo: Repository, repository: str) -> list[str | None]:
        earlier = [self.asked.repository] if repository == self.pull.repository else []
        return [r.name for r in remotes.holding(repo, self.pull.host, repository, *earlier)]

    def _read_request(self) -> Request:
        names = _owner_and_name(self.pull.repository)
        data = _call(self.client, _PULL, names | {"n": self.pull.number})
        name = _at(self.client, data, str, "repository", "nameWithOwner")
        self.pull = Pull(self.pull.host, name, self.pull.number)
        node = _at(self.client, data, Node, "repository", "pullRequest")
        rows = wire.neutral_fields(node).get("reviewRequests") or []
        asked = self.client.decode(rows, list[wire.ReviewRequest | None])
        users = [row.requested_reviewer for row in asked if row and row.requested_reviewer]
        me = next((user.login for user in users if user.is_viewer), None)
        logins = [user.login for user in users if user.login]
        return self._neutral(node | {"reviewers": logins, "me": me}, Request)

    def snapshot(self) -> Snapshot:
        if not self._is_fresh:
            self.request = self._read_request()
        self._is_fresh, self._gaps = False, 0
        return Snapshot(self.threads(), self.reviews(), self.remarks(), not self._gaps)

    def threads(self) -> list[Thread]:
        nodes = self._list("Threads", "reviewThreads", "Thread", replies=_PAGE // 2)
        return [self._thread(node) for node in nodes]

    def _thread(self, node: Node) -> Thread:
        query = _LIST % ("MoreComments", "", "PullRequestReviewThread", "comments", "Comment")
        begun = _at(self.client, node, wire.Page, "comments")
        found = _nodes(
            self.client, query, ("node", "comments"), begun, id=node.get("id"), first=_PAGE
        )
        comments = [wire.neutral_fields(comment) for comment in self._without_gaps(found)]
        return self._neutral(node | {"comments": comments}, Thread)

    def reviews(self) -> list[Review]:
        return [self._neutral(node, Review) for node in self._list("Reviews", "reviews", "Review")]

    def remarks(self) -> list[Remark]:
        return [self._neutral(n, Remark) for n in self._list("Conversation", "comments", "Remark")]

    def files(self) -> list[wire.File]:
        pages = self.client.pages(f"{self.path}/files", list[wire.File])
        return [file for page in pages for file in page]

    def reply(self, thread: Thread, body: str) -> str:
        """By REST, which fails while a review is pending, where GraphQL would hide the reply."""
        path = f"{self.path}/comments/{thread.public_comments[0].number}/replies"
        return f"{Comment.KIND}/{self.client.create(path, {'body': body})}"

    def remark(self, body: str) -> Remark:
        selection = "commentEdge { node { ...Remark } }"
        data = self._mutate("addComment", selection, subjectId=self.request.id, body=body)
        return self._neutral(data, Remark, "commentEdge", "node")

    def edit(self, comment: Comment, body: str) -> Comment:
        field = "pullRequestReviewComment"
        inputs = {"pullRequestReviewCommentId": comment.id, "body": body}
        data = self._mutate("updatePullRequestReviewComment", f"{field} {{ ...Comment }}", **inputs)
        return self._neutral(data, Comment, field)

    def delete(self, comment: Comment) -> None:
        self._mutate("deletePullRequestReviewComment", "clientMutationId", id=comment.id)

    def set_resolved(self, thread: Thread, resolved: bool) -> None:
        name = "resolveReviewThread" if resolved else "unresolveReviewThread"
        _at(self.client, self._mutate(name, "thread { id }", threadId=thread.id), Node, "thread")

    def begin_review(self, body: str, threads: Sequence[tuple[Position, str]]) -> Review:
        inputs = {"pullRequestId": self.request.id, "commitOID": self.request.head, "body": body}
        rows = [_thread_input(*thread) for thread in threads]
        try:
            return self._mutate_review("addPullRequestReview", **inputs, threads=rows)
        except (Rejected, Overloaded):
            if not threads:
                raise
        # One bad line, or too many, fails them all and may leave the review behind. There was no
        # pending one a moment ago, so one that has our text or holds nothing is new.
        for review in (review for review in self.reviews() if review.is_pending):
            if wording.ids_in(review.body) == wording.ids_in(body):
                return review
            if not review.body and not pending_comments(self.threads()):
                self.discard(review)
        return self.begin_review(body, [])

    def add_to_review(self, review: Review, at: Position | Thread, body: str) -> None:
        inputs = {"pullRequestReviewId": review.id}
        if isinstance(at, Thread):
            inputs |= {"pullRequestReviewThreadId": at.id, "body": body}
            self._mutate("addPullRequestReviewThreadReply", "comment { id }", **inputs)
        else:
            inputs |= _thread_input(at, body) | {"subjectType": "LINE" if at.lines else "FILE"}
            self._mutate("addPullRequestReviewThread", "thread { id }", **inputs)

    def taken(self, review: Review) -> list[Comment]:
        return pending_comments(self.threads())

    def submit(self, review: Review, verdict: str, body: str | None) -> Review:
        inputs = {"event": verdict.upper()} | ({"body": body} if body else {})
        return self._mutate_review(
            "submitPullRequestReview", pullRequestReviewId=review.id, **inputs
        )

    def discard(self, review: Review) -> None:
        self._mutate("deletePullRequestReview", "clientMutationId", pullRequestReviewId=review.id)

    def _mutate_review(self, name: str, **inputs: object) -> Review:
        data = self._mutate(name, "pullRequestReview { ...Review }", **inputs)
        return self._neutral(data, Review, "pullRequestReview")

    def _mutate(self, name: str, selection: str, **inputs: object) -> Node:
        title = name[0].upper() + name[1:]
        document = f"mutation {title}($i: {title}Input!) {{ {name}(input: $i) {{ {selection} }} }}"
        return _at(self.client, _call(self.client, document, {"i": inputs}), Node, name)

    def _list(self, name: str, field: str, fragment: str, **sizes: int) -> list[Node]:
        declared = "".join(f", ${size}: Int!" for size in sizes)
        query = _LIST % (name, declared, "PullRequest", field, fragment)
        found = _nodes(
            self.client, query, ("node", field), None, id=self.request.id, first=_PAGE, **sizes
        )
        return self._without_gaps(found)

    def _without_gaps(self, nodes: list[Node | None]) -> list[Node]:
        self._gaps += None in nodes
        return list(filter(None, nodes))

    def _neutral(self, data: Node, kind: type[T], *path: str) -> T:
        return self.client.decode(wire.neutral_fields(_at(self.client, data, Node, *path)), kind)


def _nodes(
    client: Client, query: str, path: Sequence[str], page: wire.Page | None = None, **variables: Any
) -> list[Node | None]:
    """Every page of a list, of which the first may be at hand. None stands for a gap."""
    found: list[Node | None] = []
    variables["after"] = None
    while True:
        page = page or _at(client, _call(client, query, variables), wire.Page, *path)
        found += [None] if page.nodes is None else page.nodes
        if not page.page_info.has_next_page:
            return found
        if page.page_info.end_cursor in (None, variables["after"]):
            raise client.uncertain("a page that leads nowhere")
        variables["after"], page = page.page_info.end_cursor, None
        client.notify(f"Reading from {client.host}: {len(found)} {path[-1]}")


def _call(client: Client, operation: str, variables: Node) -> Node:
    """Send an operation with just the fragments that it uses."""
    parts = [operation]
    for part in parts:
        for name in re.findall(r"\.\.\.(\w+)", part):
            if (fragment := f"fragment {name} on {wire.FRAGMENTS[name]}") not in parts:
                parts.append(fragment)
    return client.graphql("\n".join(parts), variables)


def _at(client: Client, data: Any, kind: type[T], *path: str) -> T:
    for key in path:
        data = data.get(key) if isinstance(data, dict) else None
        if data is None:
            hint = "Check the name and number, and what the token may do."
            raise Missing("github_not_found", f"GitHub gave no {key}", hint)
    return client.decode(data, kind)


def _thread_input(at: Position, body: str) -> dict[str, Any]:
    thread: dict[str, Any] = {"path": at.path, "body": body}
    if at.lines:
        thread |= {"line": at.lines[1], "side": wire.SIDES[at.side]}
    if at.lines and at.lines[0] != at.lines[1]:
        thread |= {"startLine": at.lines[0], "startSide": wire.SIDES[at.side]}
    return thread


def _owner_and_name(repository: str) -> Node:
    owner, _, name = repository.partition("/")
    return {"o": owner, "r": name}
