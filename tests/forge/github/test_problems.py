"""A refusal, a passing fault and a rate limit are told apart."""

import json

import httpx
import pytest

from gitreview.forge.github.problems import Problem
from gitreview.forge.wording import unmarked

SAML = {"type": "FORBIDDEN", "message": "Resource protected by organization SAML enforcement."}
SCOPE = {"type": "INSUFFICIENT_SCOPES", "message": "Your token has not been granted the scopes."}
HIDDEN = {"type": "NOT_FOUND", "message": "Could not resolve to a Repository 'octo/abuse-reports'."}
CRASH = {"message": "Something went wrong while executing your query. Please include `A:1`."}
HEAVY = {"type": "RESOURCE_LIMITS_EXCEEDED", "message": "Resource limits for this query exceeded."}
SECONDARY = "You have exceeded a secondary rate limit. Please wait a few minutes."


def fail(hub, error, operation, times=None, when=lambda _: True):
    body = {"data": None, "errors": [error]}
    return hub.fail(200, body, when=lambda r: r.operation == operation and when(r), times=times)


@pytest.mark.parametrize(
    ("status", "error", "kind"),
    [
        (200, HIDDEN, "refusal"),
        (200, {"type": "UNPROCESSABLE", "message": "No path 'docs/rate limit.md'"}, "refusal"),
        (200, {"message": "No field 'x'", "extensions": {"code": "undefinedField"}}, "refusal"),
        (403, "The repository abuse-reports was archived", "refusal"),
        (422, "Validation Failed", "refusal"),
        (200, CRASH, "passing"),
        (200, HEAVY, "passing"),
        (200, {"message": "timedout"}, "passing"),
        (200, {"type": "SERVICE_UNAVAILABLE", "message": "Later"}, "passing"),
        (200, {"type": "RATE_LIMIT", "code": "graphql_rate_limit"}, "limit"),
        (200, {"message": SECONDARY}, "limit"),
        (200, {"type": "UNPROCESSABLE", "message": "was submitted too quickly"}, "limit"),
        (403, SECONDARY, "limit"),
        (429, "Slow down", "limit"),
    ],
)
def test_kinds_of_failure(status, error, kind):
    body = {"message": error} if isinstance(error, str) else {"errors": [error]}
    problem = Problem.of(httpx.Response(status, json=body))
    found = "passing" if problem.is_passing else "refusal"
    assert ("limit" if problem.throttle_seconds(0) else found) == kind


def test_a_refused_look_up_of_the_branch_is_reported(repo, pr, hub):
    repo.git("config", "review.github.maxWait", "0")
    for error, operation in (
        *((error, "PullForBranch") for error in (SAML, SCOPE, HIDDEN, CRASH)),
        (SAML, "Parent"),
    ):
        if operation == "Parent":
            pr.close()
        hub.clear_faults()
        fail(hub, error, operation)
        assert error["message"] in repo.run("git", "review", "pr", "pull").stderr


def test_a_remote_that_is_gone_hides_no_pull_request(repo, pr):
    repo.git("remote", "add", "upstream", "https://github.com/gone/shop")
    assert repo.json("pr", "pull")["pull"]["number"] == pr.number
    repo.git("switch", "main")
    said = repo.run("git", "review", "pr", "pull").stderr
    assert "no open pull request in octo/shop; the token finds no gone/shop" in said


def test_pages_shrink_until_github_manages_them_and_stay_small(repo, pr, hub):
    threads = [pr.add_thread("bob", "notes.txt", 1, str(n)) for n in range(7)]
    for n in range(3):
        threads[0].reply("carol", str(n))
    fault = fail(hub, HEAVY, "Threads", when=lambda request: request.variables["first"] > 3)
    received = repo.json("pr", "pull")["received"]
    assert (received["threads"], received["replies"], fault.hits) == (7, 3, 5)


@pytest.mark.parametrize("error", [CRASH, HEAVY])
def test_a_passing_fault_leaves_a_comment_on_its_line(reviewer, pr, hub, error):
    reviewer.api.comment("lib/cart.py", lines=12, body="x", draft=True)
    reviewer.api.submit("request_changes")
    fail(hub, error, "AddPullRequestReview", when=lambda request: request.variables["i"]["threads"])
    fault = fail(hub, error, "AddPullRequestReviewThread", times=1)
    assert json.loads(reviewer.review("pr", "push", "--yes", "--json"))["left"] == []
    assert [(t.line, unmarked(t.comments[0].body)) for t in pr.threads] == [(12, "x")]
    assert (fault.hits, len(pr.reviews)) == (1, 1)
