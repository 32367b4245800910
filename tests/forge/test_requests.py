"""A pulled pull request is its review's request."""

import os
import re

import pytest

from team import tip_text


def request_of(repo, name="fix"):
    return next(r for r in repo.api.reviews() if r.name == name).request


def standing(repo, name="fix"):
    return {each.email: each.state for each in request_of(repo, name).reviewers}


def test_the_title_author_and_reviewers_are_pulled_once(repo, hub, pr):
    pr.title, pr.body, pr.requested = "Guard it", "Why.\r\n", [hub.user("Bob")]
    repo.review("pr", "pull")
    found = request_of(repo)
    assert (found.title, found.body, found.email) == ("Guard it", "Why.", "ada@example.com")
    assert (found.branch, found.target, found.head) == ("fix", "main", repo.tip("fix"))
    assert (standing(repo), found.version) == ({"bob": "pending"}, 1)
    tip = repo.tip()
    repo.review("pr", "pull")
    assert repo.tip() == tip

    pr.title = "Guard the average"
    repo.review("pr", "pull")
    assert (request_of(repo).title, request_of(repo).version) == (pr.title, 1)


def test_an_approval_holds_for_the_head_that_it_was_given_on(repo, pr):
    pr.add_review("bob", "APPROVED")
    repo.write("more.txt", "x\n").commit()
    repo.git("push", "--quiet")
    pr.add_review("carol", "APPROVED")
    repo.review("pr", "pull")
    assert standing(repo) == {"bob": "stale", "carol": "approved"}


@pytest.mark.soak
def test_a_login_gets_its_email_from_its_owners_pull(repo, hub, pr, reviewer):
    pr.requested = [hub.user("bob")]
    pr.add_review("bob", "CHANGES_REQUESTED", "No.")
    assert request_of(reviewer).email == ""
    for _ in range(4):
        before = tip_text(repo) if repo.tip() else None
        for login, clone in (("ada", repo), ("bob", reviewer)):
            os.environ.update(hub.env(login))
            clone.review("pr", "pull")
            clone.api.push()
    assert tip_text(repo) == before
    for clone in (repo, reviewer):
        assert request_of(clone).email == "ada@example.com"
        assert standing(clone) == {"bob@example.com": "changes_requested"}


def test_a_team_that_the_token_cannot_see_does_not_stop_a_pull(repo, hub, pr):
    def hide(_, response):
        path = ["repository", "pullRequest", "reviewRequests", "nodes", 0, "requestedReviewer"]
        asked = response.body["data"]["repository"]["pullRequest"]["reviewRequests"]
        asked["nodes"].insert(0, {"requestedReviewer": None})
        response.body["errors"] = [{"type": "FORBIDDEN", "path": path, "message": "Not accessible"}]
        return response

    pr.requested = [hub.user("bob")]
    hub.schedule(hide, True, {"when": lambda request: request.operation == "Pull"})
    repo.review("pr", "pull")
    assert standing(repo) == {"bob": "pending"}


@pytest.mark.soak
def test_a_forks_code_is_read_without_a_checkout(repo, shop, pr, origin):
    bare = origin.clone("fork.git", "--bare")
    carol = bare.clone("carol")
    carol.write("theirs.txt", "x\n").commit()
    carol.git("push", "--quiet")
    theirs = shop.open_pull("main", author="carol", fork=shop.fork("carol/shop", bare.path))
    repo.review("pr", "pull", str(theirs.number))
    assert request_of(repo, "pr-2").branch == "pr-2"
    assert "theirs.txt" in repo.review("diff", "--review", "pr-2")
    assert "notes.txt" not in repo.review("diff", "--review", "pr-2")

    repo.api.push()
    without_code = origin.clone("dave")
    without_code.api.fetch()
    assert without_code.json("list", "--review", "pr-2")["threads"] == []


def test_the_merge_is_recorded_and_later_work_starts_afresh(repo, pr):
    pr.add_thread("bob", "notes.txt", 1, "Why?")
    repo.review("pr", "pull")
    commit = pr.merge(squash=True)
    repo.review("pr", "pull")
    (review,) = repo.api.reviews()
    assert (review.state, review.merged_as) == ("closed", commit)

    repo.write("later.txt", "x\n").commit()
    tip = repo.tip()
    assert repo.json("pr", "pull")["pull"]["state"] == "merged"
    assert (repo.tip(), repo.bodies()) == (tip, [])


@pytest.mark.soak
def test_a_purged_description_is_not_pulled_again(repo, pr):
    pr.body = "The password is hunter2."
    repo.review("pr", "pull")
    (id,) = set(re.findall(r'"request":"(q_\w+)"', tip_text(repo)))
    assert repo.json("purge", id, "--yes")["onGithub"]
    repo.review("pr", "pull")
    assert "hunter2" not in repo.every_object()
