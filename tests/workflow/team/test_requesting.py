import json

import pytest

from sandbox import NOTES
from teamwork import advance, begin, changed, give, inbox, review, states


def test_one_command_and_the_reviewer_can_begin(repo, origin, bob):
    advance(bob)
    head = begin(repo)
    repo.write("scratch.txt", "Not yet.\n")
    done = repo.run("git", "review", "request", "bob", "--json")
    assert json.loads(done.stdout)["request"] == {
        "author": "Ada",
        "email": "ada@example.com",
        "title": "Guard the average",
        "body": "An empty cart divided by zero.",
        "target": "main",
        "branch": "fix",
        "head": head,
        "version": 1,
        "reviewers": [{"email": "bob@example.com", "state": "pending"}],
    }
    assert "uncommitted work is not part of the request: scratch.txt" in done.stderr
    assert origin.tip("fix") == origin.tip(f"refs/review/versions/{head}") == head
    assert repo.git("rev-parse", "--abbrev-ref", "@{upstream}") == "origin/fix"
    assert "fix: Ada asked for a review" in bob.review("fetch")
    assert changed(bob, "--review", "fix") == ["lib/cart.py"]


def test_asking_again_keeps_what_is_not_given_anew(repo, asked):
    repo.api.request(message="Title\n\nBody")
    head = repo.write("more.txt", "More.\n").commit()
    request = repo.api.request().request
    assert (request.title, request.body, request.head, request.version) == (
        "Title",
        "Body",
        head,
        3,
    )
    assert [each.email for each in request.reviewers] == ["bob@example.com"]


def test_several_commits_are_listed(repo, origin):
    begin(repo, a="1\n", b="2\n")
    request = repo.api.request().request
    assert (request.title, request.body) == ("Write a", "- Write a\n- Write b")


def test_a_name_must_fit_one_person(repo, origin, fails):
    for author in ("Bob Ray <ray@example.com>", "Bob Lee <lee@example.com>"):
        repo.commit("Work", "--allow-empty", f"--author={author}")
    begin(repo)
    with fails("ambiguous_person"):
        repo.api.request("bob")
    with fails("unknown_person"):
        repo.api.request("zed")
    with fails("bad_reviewer"):
        repo.api.request("ada")
    assert origin.tip("fix") is origin.tip(NOTES) is None
    asked = repo.api.request("bob lee", "@ray,Zed@Example.com").request.reviewers
    assert [each.email for each in asked] == [f"{n}@example.com" for n in ("lee", "ray", "zed")]


def test_there_must_be_something_to_review(repo, origin, fails):
    with fails("nothing_to_review"):
        repo.api.request()
    repo.git("switch", "--create", "empty")
    with fails("nothing_to_review"):
        repo.api.request()
    repo.write("a", "1\n").commit()
    with fails("unknown_target"):
        repo.api.request(target="nowhere")
    repo.git("switch", "--detach")
    with fails("no_branch"):
        repo.api.request()
    assert repo.api.reviews() == []


def test_a_private_review_is_not_published_by_a_request(repo, origin, fails):
    begin(repo)
    repo.api.start(private=True)
    with fails("private_review"):
        repo.api.request()
    assert origin.git("for-each-ref", "--format=%(refname)") == "refs/heads/main"


def test_no_push_sends_nothing_and_a_later_push_no_code(repo, origin):
    head = begin(repo)
    assert not repo.api.request(push=False).pushed
    assert origin.tip(NOTES) is None
    repo.api.push()
    assert origin.run("git", "cat-file", "-e", head).returncode
    repo.git("push", "origin", "fix")
    repo.api.push()
    assert origin.tip(f"refs/review/versions/{head}") == head


def test_after_a_rebase_it_says_what_to_run_and_old_versions_stay(
    repo, origin, bob, approved, fails
):
    advance(bob)
    repo.git("pull", "--rebase", "origin", "main")
    with fails("branch_rewritten") as caught:
        repo.api.request()
    assert (origin.tip("fix"), review(repo).request.version) == (approved, 1)
    repo.git(*caught.value.hint.split("`")[1].split()[1:])
    assert repo.api.request().request.version == 2
    origin.git("gc", "--quiet", "--prune=now")
    assert origin.tip(f"refs/review/versions/{approved}") == approved
    # A clean rebase is the same change.
    assert (inbox(bob), states(bob)) == ({}, {"bob": "approved"})


def test_a_teammates_commit_is_never_offered_for_overwriting(repo, bob, asked, fails):
    bob.api.checkout("fix")
    theirs = bob.write("bob.txt", "Mine.\n").commit()
    bob.git("push")
    repo.api.fetch()
    assert repo.api.status().remote_head == theirs
    assert "remote's branch has moved" in repo.review()
    repo.write("ada.txt", "Mine.\n").commit()
    with fails("branch_behind") as caught:
        repo.api.request()
    assert "force" not in caught.value.hint


def test_a_host_that_refuses_version_refs_still_gets_the_request(repo, origin, bob):
    origin.git("config", "receive.hideRefs", "refs/review")
    begin(repo)
    done = repo.run("git", "review", "request")
    assert "did not take the version ref" in done.stderr
    assert inbox(bob) == {"fix": "review_requested"}


def test_an_approval_of_older_code_is_stale(repo, bob, approved):
    repo.api.fetch()
    assert "git review merge" in repo.review()
    assert "git review merge" not in repo.review("--agent", "claude")
    repo.write("more.txt", "More.\n").commit()
    status = repo.api.status()
    assert (status.role, status.unrequested, status.verdicts[0].stale) == ("author", True, True)
    assert states(repo) == {"bob": "stale"}
    assert "git review request" in repo.review()
    repo.api.request()
    assert (inbox(bob), states(bob)) == ({"fix": "rereview"}, {"bob": "stale"})
    give(bob)
    assert states(bob) == {"bob": "approved"}


def test_the_authors_plain_reply_is_the_reviewers_turn(repo, bob, asked):
    bob.api.checkout("fix")
    thread = bob.api.comment("lib/cart.py", lines=12, body="Why 0?")
    bob.api.push()
    repo.api.fetch()
    assert repo.api.reply(thread.id, "It adds up.").waiting_on == "reviewer"
    assert '"ask":true' in repo.git("grep", "-h", "It adds up", NOTES)
    note = repo.api.comment(body="For my agent.")
    assert repo.api.reply(note.id, "And this.").waiting_on == "author"
    repo.api.push()
    bob.api.fetch()
    assert bob.api.reply(thread.id, "Not for me.").waiting_on == "author"


def test_a_description_can_be_purged(repo, origin):
    begin(repo)
    repo.api.request(message="Title\n\nThe key is hunter2hunter2.", push=False)
    repo.api.request(push=False)
    id = next(event.comment for event in repo.api.log() if event.op == "request")
    assert repo.json("purge", id, "--yes")["erased"]
    assert "hunter2" not in repo.every_object()
    assert b"hunter2" not in (repo.path / ".git/review/index.sqlite").read_bytes()
    assert (review(repo).request.body, review(repo).request.version) == ("[purged]", 2)


@pytest.mark.parametrize("name", ["--upload-pack=touch x", "a:refs/heads/main", "*", "main"])
def test_a_fetched_branch_name_is_only_text(repo, origin, bob, name):
    head = begin(repo)
    repo.git("push", "origin", "fix")
    id = repo.api.start("odd").id
    fields = {"branch": name, "target": name, "head": head, "base": origin.tip("main")}
    repo.plant_event("request", id, request="q_1", title="\x1b[2J", **fields)
    repo.api.push()
    before = bob.git("for-each-ref", "refs/heads/")
    assert "\x1b" not in bob.review("inbox")
    for command in ("checkout", "merge"):
        done = bob.run("git", "review", command, "odd")
        assert done.returncode
        assert done.stderr.startswith("error: ")
    assert bob.git("for-each-ref", "refs/heads/") == before


def test_an_old_copy_of_the_remotes_branch_is_not_taken_for_news(repo, origin):
    begin(repo, old="Old.\n")
    repo.git("push", "origin", "fix")
    repo.git("reset", "--hard", "main")
    repo.write("new", "New.\n").commit()
    repo.api.request(push=False)
    assert repo.api.status().remote_head is None
    repo.git("switch", "main")
    assert changed(repo, "--review", "fix") == ["new"]


def test_a_reviewer_on_another_branch_lists_submits_and_has_nothing_staged(bob, asked, fails):
    bob.api.fetch()
    thread = bob.on("fix").comment(body="Why?")
    assert [each.id for each in bob.api.threads(at="origin/fix").threads] == [thread.id]
    with fails("not_checked_out"):
        bob.on("fix").diff(staged=True)
    assert (bob.on("fix").submit().awaited, bob.api.submit().awaited) == (True, False)


def test_a_commit_message_with_crlf_gives_a_plain_title(repo):
    begin(repo)
    repo.git("commit", "--amend", "--cleanup=verbatim", "-m", "Guard it\r\n\r\nOne.\r\nTwo.\r\n")
    request = repo.api.request(push=False).request
    assert (request.title, request.body) == ("Guard it", "One.\nTwo.")
