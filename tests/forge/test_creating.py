"""`pr create`."""

import json

import pytest

from forge_fixtures import every_forge, only

MESSAGE = "Guard the average\n\nIt divided by zero."
OPENED = [("fix", "main", "Guard the average", "It divided by zero.")]


def error(repo, *args):
    return json.loads(repo.run("gitreview", "pr", "create", "--json", *args).stderr)["error"][
        "code"
    ]


@every_forge
def test_it_is_shown_then_opened_once_and_linked(hosted, repo):
    repo.api.request("bob@example.com", message=MESSAGE)
    repo.api.comment("notes.txt", lines=1, body="Local.")
    shown = repo.review("pr", "create", "--dry-run")
    assert f"{hosted.repository}, from fix into main:\n  Guard the average\n      It div" in shown
    assert (error(repo), hosted.wire.writes) == ("confirmation_needed", [])

    assert repo.json("pr", "create", "--yes")["created"]
    assert "has a pull request already" in repo.review("pr", "create")
    assert (hosted.pulls(), len(hosted.wire.writes)) == (OPENED, 1)
    (review,) = repo.api.reviews()
    assert (review.name, review.pull.number, review.request.version) == ("fix", 1, 1)
    assert [each.email for each in review.request.reviewers] == ["bob@example.com"]


@every_forge
@pytest.mark.soak
def test_reviewers_with_a_login_are_asked_and_the_rest_are_named(hosted, repo):
    for login in ("bob", "carol", "ada"):
        hosted.sign_in(login)
    people = (f'[person "{n}@example.com"]\nlogin = {n}\n' for n in ("gone", "carol", "bob"))
    repo.git("switch", "main")
    repo.write(".reviewconfig", "".join(people) + "alias = bob@home.example\n").commit()
    hosted.push("main")
    repo.git("switch", "fix")
    emails = ["bob@home.example", "carol@example.com", "dan@example.com", "gone@example.com"]
    repo.api.request(*emails, message=MESSAGE)
    shown = repo.review("pr", "create", "--dry-run")
    assert "Reviewers: bob, carol, gone\nLeft out, with no `login` in .reviewconfig: dan@" in shown

    opened = repo.json("pr", "create", "--yes")
    assert (sorted(hosted.asked()), opened["leftOut"]) == (["bob", "carol"], ["dan@example.com"])
    assert [each.partition(" to review")[0] for each in opened["warnings"]] == ["gone is not asked"]
    assert len(repo.api.reviews()[0].request.reviewers) == len(emails)


@every_forge
@pytest.mark.soak
def test_a_lost_answer_opens_one(hosted, repo):
    repo.api.request(message=MESSAGE)
    repo.git("switch", "main")
    hosted.wire.drop(write=1)
    assert repo.json("pr", "create", "--yes", "--review", "fix")["pull"]["number"] == 1
    assert (hosted.pulls(), len(hosted.wire.writes)) == (OPENED, 1)
    assert [(review.name, review.pull.number) for review in repo.api.reviews()] == [("fix", 1)]


@only("gitlab")
@pytest.mark.soak
def test_what_is_missing_is_named_and_a_description_runs_nothing(hosted, repo):
    repo.git("switch", "-c", "more")
    repo.write("more.txt", "x\n").commit()
    assert error(repo, "--yes") == "no_request"
    repo.review("request", "--no-push", "-m", "More\n\n/merge")
    assert error(repo, "--yes") == "no_pull_request"
    repo.review("request")
    repo.review("pr", "create", "--yes")
    assert (hosted.lab.quick_actions, repo.api.reviews()[0].request.body) == ([], "/merge")


@only("github", "gitlab")
@pytest.mark.soak
def test_from_a_fork_into_upstream(forge, hosted, repo, origin):
    bare, url = origin.clone("fork.git", "--bare"), hosted.remote.replace("octo", "ada")
    name = hosted.repository.replace("octo", "ada")
    if forge == "github":
        hosted.shop.fork(name, bare.path)
    else:
        hosted.lab.project(name, bare.path, hosted.project)
    repo.git("push", "origin", ":fix")
    repo.git("remote", "rename", "origin", "upstream")
    repo.git("remote", "add", "origin", url)
    repo.git("config", f"url.{bare.path.as_uri()}.insteadOf", url)
    repo.git("push", "--set-upstream", "origin", "fix")
    repo.api.request(message=MESSAGE)
    opened = repo.json("pr", "create", "--yes")
    assert (opened["source"], opened["pull"]["repository"]) == (name, hosted.repository)
    assert (hosted.pulls(), repo.api.reviews()[0].request.branch) == (OPENED, "fix")

    repo.git("remote", "remove", "upstream")
    again = repo.json("pr", "create", "--yes")
    assert (again["created"], again["pull"]) == (False, opened["pull"])


@only("gitlab")
@pytest.mark.parametrize("flaw", ["malformed", "missing"])
def test_a_policy_that_cannot_be_read_names_nobody_and_stops_nothing(hosted, repo, flaw):
    repo.git("switch", "main")
    repo.write(
        ".reviewconfig", '[person "bob@example.com"]\nlogin = bob\n' + "[" * (flaw == "malformed")
    )
    repo.commit()
    hosted.push("main")
    blob = repo.git("rev-parse", "main:.reviewconfig")
    repo.git("switch", "fix")
    repo.api.request("bob@example.com", message=MESSAGE)
    if flaw == "missing":
        (repo.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert repo.json("pr", "create", "--dry-run")["leftOut"] == ["bob@example.com"]


@only("gitlab")
def test_submit_and_status_agree_on_how_a_round_reaches_the_pull_request(hosted, repo):
    repo.api.request(message=MESSAGE)
    assert "pr sync" not in repo.review("submit", "-m", "Before.")
    repo.review("pr", "create", "--yes")
    assert "`git review pr sync` sends it" in repo.review("submit", "-m", "Here.")
    assert "git review pr sync  " in repo.review("status")

    repo.git("switch", "main")
    step = "git review pr sync --review fix"
    assert f"`{step}` sends it" in repo.review("submit", "--review", "fix", "-m", "Away.")
    assert step in repo.review("status", "--review", "fix")
    assert "Away." in repo.git(*step.split()[1:], "--dry-run")
