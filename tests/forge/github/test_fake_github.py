"""The fake is only worth testing against if it is as strict, and as odd, as GitHub."""

from contextlib import contextmanager

import httpx
import pytest

from fake_github import FakeGitHub, specs
from sandbox import AVERAGE, GUARDED

PULL = "/repos/octo/shop/pulls/1"
THREADS = """
query Threads($id: ID!, $after: String) { node(id: $id) { ... on PullRequest {
  reviewThreads(first: 100, after: $after) { pageInfo { hasNextPage endCursor } nodes {
    line originalLine startLine isOutdated subjectType diffSide resolvedBy { login }
    comments(first: 50) { nodes {
      body state diffHunk fullDatabaseId author { __typename login } commit { oid } replyTo { id }
    } } } } } } }
"""


@pytest.fixture
def hub(unavailable):
    if not specs.present():
        unavailable("fetch GitHub's schema: PYTHONPATH=tests/support python -m fake_github.specs")
    with FakeGitHub() as hub:
        yield hub


@pytest.fixture
def pr(hub, repo, origin):
    repo.git("switch", "--quiet", "--create", "fix")
    repo.replace("lib/cart.py", AVERAGE, GUARDED).commit()
    repo.git("push", "--quiet", "origin", "fix")
    return hub.repository("octo/shop", origin.path).open_pull("fix", author="ada")


class Client(httpx.Client):
    def __init__(self, hub, login):
        headers = {"Authorization": f"Bearer {hub.user(login).token}"}
        super().__init__(base_url=hub.url, headers=headers, trust_env=False)

    def ask(self, query, **variables):
        return self.post("/graphql", json={"query": query, "variables": variables}).json()

    def mutate(self, name, fields="clientMutationId", **given):
        kind = f"{name[0].upper()}{name[1:]}Input"
        return self.ask(
            f"mutation($i: {kind}!) {{ it: {name}(input: $i) {{ {fields} }} }}", i=given
        )

    def threads(self, pr):
        found, page = [], {"hasNextPage": True, "endCursor": None}
        while page["hasNextPage"]:
            answer = self.ask(THREADS, id=pr.node_id, after=page["endCursor"])
            found += answer["data"]["node"]["reviewThreads"]["nodes"]
            page = answer["data"]["node"]["reviewThreads"]["pageInfo"]
        return found


@pytest.fixture
def eve(hub):
    with Client(hub, "eve") as client:
        yield client


@contextmanager
def objection(hub, words):
    yield
    assert words in hub.violations.pop()


def test_the_schema_is_enforced(hub, pr, eve):
    inside = '{ repository(owner: "Octo", name: "SHOP") { pullRequest(number: 1) { %s } } }'
    for selection, words in [
        ("reviewThreads(first: 1) { nodes { updatedAt } }", "Cannot query field"),
        ("reviewThreads(first: 101) { nodes { id } }", "1 to 100"),
        ("reviewThreads { nodes { id } }", "needs `first`"),
        ("databaseId", "32-bit"),
        ("bodyHTML", "not faked"),
    ]:
        with objection(hub, words):
            assert eve.ask(inside % selection)["errors"]
    with objection(hub, "subjectType"):
        threads = [{"body": "x", "subjectType": "FILE"}]
        eve.mutate("addPullRequestReview", pullRequestId=pr.node_id, threads=threads)


def test_the_description_is_enforced(hub, pr, eve):
    with objection(hub, "no such route"):
        eve.get(f"{PULL}/comments/1")
    with objection(hub, "no parameter limit"):
        eve.get(f"{PULL}/files?limit=1")
    with objection(hub, "'MERGE' is not one of"):
        eve.post(f"{PULL}/reviews", json={"event": "MERGE"})
    with objection(hub, "subject_type"):
        comment = {"path": "a", "body": "b", "subject_type": "file"}
        eve.post(f"{PULL}/reviews", json={"comments": [comment]})


def test_a_violation_fails_the_block(hub):
    with (
        pytest.raises(AssertionError, match="nope"),
        FakeGitHub() as other,
        Client(other, "a") as a,
    ):
        a.ask("{ nope }")


def test_threads_come_in_pages(hub, pr, eve):
    for number in range(250):
        pr.add_thread("rabbit[bot]", "lib/cart.py", 12, str(number))
    comments = [thread["comments"]["nodes"][0] for thread in eve.threads(pr)]
    assert [comment["body"] for comment in comments] == list(map(str, range(250)))
    assert comments[0]["author"] == {"__typename": "Bot", "login": "rabbit"}
    assert comments[0]["diffHunk"].endswith(f"-{AVERAGE}\n+{GUARDED}")
    assert (len(hub.requests), hub.writes) == (3, [])
    listing = eve.get(f"{PULL}/comments?per_page=100")
    assert eve.get(listing.links["next"]["url"]).json()[0]["body"] == "100"


def test_threads_follow_the_head_or_go_out_of_date(pr, repo, origin, eve):
    pr.add_thread("bob", "lib/cart.py", 12, "Changed")
    pr.add_thread("bob", "lib/cart.py", 11, "Moved", start_line=10)
    pr.add_thread("bob", "lib/cart.py", 12, "Old side", side="LEFT")
    pr.add_thread("bob", "lib/cart.py", None, "File")
    repo.replace("lib/cart.py", "else 0", "else None").replace("lib/cart.py", "0.2", "0.2\nX = 1")
    head = repo.commit("Again", "--amend")
    repo.git("push", "--quiet", "--force", "origin", "fix")
    places = [(t["startLine"], t["line"], t["isOutdated"]) for t in eve.threads(pr)]
    assert places == [(None, None, True), (11, 12, False), (None, 12, False), (None, None, False)]
    assert origin.tip("refs/pull/1/head") == head
    stale = {"event": "APPROVE", "commit_id": pr.threads[0].original_commit}
    assert "not part of the pull request" in eve.post(f"{PULL}/reviews", json=stale).text


def test_a_pending_review_is_private_and_swallows_replies(hub, pr, eve):
    thread = pr.add_thread("bob", "lib/cart.py", 12, "Why?")
    draft = pr.add_review("eve", "PENDING")
    refused = eve.post(f"{PULL}/comments/{thread.comments[0].id}/replies", json={"body": "So"})
    assert (refused.status_code, refused.json()["errors"][0]["field"]) == (422, "user_id")
    assert eve.post(f"{PULL}/reviews", json={"event": "APPROVE"}).status_code == 422
    eve.mutate(
        "addPullRequestReviewThreadReply", pullRequestReviewThreadId=thread.node_id, body="So"
    )
    (reply,) = draft.comments
    patch = eve.patch(f"/repos/octo/shop/pulls/comments/{reply.id}", json={"body": "No"})
    assert patch.status_code == 404
    with Client(hub, "bob") as bob:
        assert len(bob.threads(pr)[0]["comments"]["nodes"]) == 1
        eve.mutate("submitPullRequestReview", pullRequestReviewId=draft.node_id, event="COMMENT")
        assert len(bob.threads(pr)[0]["comments"]["nodes"]) == 2


def test_one_line_outside_the_diff_fails_a_rest_review(pr, eve):
    comments = [{"path": "lib/cart.py", "line": line, "body": "Hm"} for line in (12, 1)]
    review = {"event": "COMMENT", "body": "Notes", "comments": comments}
    assert eve.post(f"{PULL}/reviews", json=review).json()["errors"] == [
        "Line could not be resolved"
    ]
    assert pr.reviews == []
    comments.pop()
    assert eve.post(f"{PULL}/reviews", json=review).json()["state"] == "COMMENTED"


@pytest.mark.parametrize(
    ("mode", "returned", "shown"), [("null", False, 0), ("hidden", True, 0), ("works", True, 1)]
)
def test_a_graphql_thread_outside_the_diff(hub, pr, eve, mode, returned, shown):
    hub.outside_diff = mode
    given = {"pullRequestId": pr.node_id, "path": "lib/cart.py", "line": 1, "body": "Hm"}
    answer = eve.mutate("addPullRequestReviewThread", "thread { id }", **given)
    assert (bool(answer["data"]["it"]["thread"]), len(eve.threads(pr))) == (returned, shown)


def test_edits_deletions_and_permissions(hub, pr, eve):
    thread = pr.add_thread("bob", "lib/cart.py", 12, "Why?")
    reply, remark = thread.reply("eve", "So"), pr.add_comment("eve", "Hi")
    hub.user("eve", permission="read")
    assert (
        eve.mutate("resolveReviewThread", threadId=thread.node_id)["errors"][0]["type"]
        == "FORBIDDEN"
    )
    eve.mutate(
        "updatePullRequestReviewComment", pullRequestReviewCommentId=reply.node_id, body="Thus"
    )
    assert (reply.body, bool(reply.edited_at)) == ("Thus", True)
    eve.mutate("deletePullRequestReviewComment", id=reply.node_id)
    eve.mutate("deleteIssueComment", id=remark.node_id)
    assert (len(thread.comments), len(pr.reviews), pr.comments) == (1, 1, [])
    hub.user("bob").delete()
    assert eve.threads(pr)[0]["comments"]["nodes"][0]["author"] is None
    assert eve.get("/user", headers={"Authorization": "Bearer wrong"}).status_code == 401


def test_a_renamed_repository_under_the_enterprise_prefix(pr, eve):
    pr.repository.rename("octo/store")
    assert eve.post(f"{PULL}/reviews", json={}).status_code == 307
    files = eve.get(f"/api/v3{PULL}/files", follow_redirects=True)
    assert [each.status_code for each in files.history] == [301]
    assert GUARDED in files.json()[0]["patch"]
    query = """{ repository(owner: "octo", name: "shop") { nameWithOwner defaultBranchRef { name }
        object(expression: "HEAD:README.md") { ... on Blob { text } } } }"""
    assert eve.post("/api/graphql", json={"query": query}).json()["data"]["repository"] == {
        "nameWithOwner": "octo/store",
        "defaultBranchRef": {"name": "main"},
        "object": {"text": "# Shop\n"},
    }


def test_a_pull_request_from_a_fork(pr, repo, origin, eve):
    copy = origin.clone("fork.git", "--bare")
    repo.git("mv", "README.md", "READ ME.md")
    head = repo.write("logo", b"\0").commit()
    repo.git("push", "--quiet", copy.path.as_uri(), "fix")
    second = pr.repository.open_pull("fix", fork=pr.repository.fork("bob/shop", copy.path))
    assert origin.tip("refs/pull/2/head") == head
    assert second.merge() == origin.tip("main")
    assert eve.get("/repos/octo/shop/pulls/2").json()["merged"]
    files = eve.get("/repos/octo/shop/pulls/2/files").json()
    assert [(each["status"], "patch" in each) for each in files] == [
        ("renamed", False),
        ("modified", True),
        ("added", False),
    ]


def test_faults(hub, pr, eve):
    def say(body):
        return eve.post("/repos/octo/shop/issues/1/comments", json={"body": body})

    seen = []
    hub.fail(503, write=1)
    hub.fail_after(write=2)
    hub.drop(write=3)
    hub.intercept(lambda request: seen.append(len(pr.comments)), write=4)
    assert [say("a").status_code, eve.get(PULL).status_code, say("b").status_code] == [
        503,
        200,
        502,
    ]
    with pytest.raises(httpx.RemoteProtocolError):
        say("c")
    assert (say("d").status_code, seen) == (201, [3])
    with hub.offline(), pytest.raises(httpx.ConnectError):
        say("e")
    assert say("f").status_code == 201
    assert [comment.body for comment in pr.comments] == ["b", "c", "d", "f"]


def test_limits(hub, pr, eve):
    hub.limits.remaining["graphql"] = 1
    assert eve.ask("{ viewer { login } }")["data"] == {"viewer": {"login": "eve"}}
    assert eve.ask("{ viewer { login } }")["errors"][0]["type"] == "RATE_LIMITED"
    hub.throttle("secondary", seconds=7)
    assert eve.get(PULL).headers["retry-after"] == "7"
    hub.throttle("disguised")
    assert eve.post(f"{PULL}/reviews", json={}).json()["errors"][0]["code"] == "abuse"
