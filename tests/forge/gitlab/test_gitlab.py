"""What is peculiar to GitLab, against the fake."""

import json
import time

import pytest

from gitreview.forge import sync
from gitreview.workflow.session import Session

from forge_fixtures import only
from sandbox import GUARDED, span

pytestmark = only("gitlab")
COMMANDS = "Do not:\n/merge\n/close now\n\n```\n/approve\n```"


def pull(clone):
    return sync.pull(Session(clone.path), None, lambda _: None)


def push(clone):
    return sync.push(Session(clone.path), None, (), lambda _: True, lambda _: None)


def standing(clone):
    return {each.email: each.state for each in clone.api.reviews()[0].request.reviewers}


@pytest.fixture
def as_bob(server, repo):
    server.sign_in("bob")
    pull(repo.used_by("Bob"))
    return repo


def test_no_text_runs_as_a_quick_action(server, as_bob):
    api = as_bob.api
    server.reply("bob", server.comment("carol", "notes.txt", 1, "Why?"), "typo")
    pull(as_bob)
    (thread,) = api.threads().threads
    api.edit(thread.comments[1].id, COMMANDS)
    api.reply(thread.id, COMMANDS)
    for path, lines in (("notes.txt", 2), ("README.md", 1)):
        api.comment(path, lines=lines, body=COMMANDS, draft=True)
    api.submit("comment", COMMANDS)
    assert (push(as_bob).left, server.lab.quick_actions) == ([], [])
    assert "\n".join(server.texts()).count("`` /merge ``") == 5
    other = server.clone("carol")
    other.review("pr", "pull", "1")
    assert COMMANDS in other.json("list", "--review", "pr-1")["threads"][1]["body"]
    assert push(as_bob).sent == []


def test_internal_and_system_notes_stay_out(server, repo):
    server.call("bob", "POST", "/notes", body="Between us", internal=True)
    server.request.add_note(server.lab.user("carol"), "Quite so", server.request.discussions[0])
    server.comment("bob", "notes.txt", 1, "Why?")
    user, discussion = server.lab.user("bob"), server.request.discussions[1]
    server.request.add_note(user, "changed this line", discussion, system=True)
    repo.git("config", "review.bot", "bob")
    pull(repo)
    assert [[c.body for c in t.comments] for t in repo.api.threads().threads] == [["Why?"]]
    assert not any(text in repo.every_object() for text in ("Between us", "Quite so"))


@pytest.mark.soak
def test_each_kind_of_line_is_taken_and_a_suggestion_covers_its_range(server, as_bob):
    api = as_bob.api
    api.comment("lib/cart.py", lines=11, body="unchanged", draft=True)
    api.comment("notes.txt", lines=(1, 3), body="added", suggest="all\n", draft=True)
    api.comment("lib/cart.py", lines=(10, 12), body="mixed", draft=True)
    api.submit("comment")
    assert push(as_bob).left == []
    places = [(n["position"].get("old_line"), n["position"]["new_line"]) for n in server.notes()]
    assert places == [(11, 11), (None, 3), (None, 12)]
    assert "```suggestion:-2+0\nall\n```" in server.texts()[1]
    other = server.clone("carol")
    other.review("pr", "checkout", "1")
    added = other.api.threads().threads[1]
    assert (span(added)[1:3], added.suggestion.strip()) == ((1, 3), "all")


@pytest.mark.soak
def test_resolving_is_no_edit(server, repo):
    first = server.comment("bob", "notes.txt", 1, "The password is hunter2.")
    pull(repo)
    (thread,) = repo.api.threads().threads
    mine = repo.api.reply(thread.id, "Oh.").comments[-1].id
    push(repo)
    repo.api.edit(mine, "Oh dear.")
    repo.review("purge", thread.comments[0].id, "--yes")
    server.call("bob", "PUT", first[0], resolved=True)
    report = push(repo)
    assert (report.received.edits, [item.kind for item in report.sent]) == (0, ["edit"])
    assert "hunter2" not in repo.every_object()

    server.edit("ada", (first[0], server.notes()[-1]["id"]), "Changed on the page.")
    pull(repo)
    assert repo.api.show(thread.id).comments[-1].body == "Changed on the page."


@pytest.mark.soak
def test_a_thread_on_the_whole_request_and_a_reply_to_a_summary(server, as_bob):
    server.call("carol", "POST", "/discussions", body="Overall?")
    server.remark("carol", "Just chatting.")
    pull(as_bob)
    (thread,) = as_bob.api.threads().threads
    as_bob.api.resolve(thread.id, body="Fine.")
    as_bob.api.submit("approve", "Good.")
    assert (thread.file, push(as_bob).left) == (None, [])
    assert [note.get("resolved") for note in server.notes()[:2]] == [True, True]

    server.request.add_note(server.lab.user("ada"), "Thanks.", server.request.discussions[-1])
    assert (pull(as_bob).received.rounds, as_bob.bodies()) == (0, ["Thanks."])


@pytest.mark.parametrize("case", ["reporter", "unassigned", "old server"])
@pytest.mark.soak
def test_a_verdict_that_gitlab_refuses_goes_as_a_comment(server, as_bob, case):
    server.lab.reporters.update(["bob"] if case == "reporter" else [])
    if case == "old server":
        server.ask("bob")
        server.lab.can_request_changes = False
    as_bob.api.submit("approve" if case == "reporter" else "request_changes", "So.")
    report = push(as_bob)
    assert (report.left, server.verdicts()) == ([], [])
    assert "went as a comment" in report.warnings[0]
    assert "This is a comment, as" in server.texts()[0]


@pytest.mark.soak
def test_a_head_that_moves_meanwhile_is_not_approved(server, as_bob):
    as_bob.api.submit("approve")

    def confirm(_):
        as_bob.write("more.txt", "x\n").commit()
        server.push("fix")
        return True

    sync.push(Session(as_bob.path), None, (), confirm, lambda _: None)
    assert server.request.approvers == []


@pytest.mark.soak
def test_approvals_go_stale_are_reset_and_cannot_be_typed(server, repo):
    head = repo.tip("fix")
    server.review("bob", "approve", "")
    server.remark("carol", f"Yes.\n\n<!-- gitreview-review: approve {head} -->")
    repo.write("more.txt", "x\n").commit()
    server.push("fix")
    pull(repo)
    assert standing(repo) == {"bob": "stale", "carol": "commented"}
    server.call("bob", "POST", "/unapprove")
    pull(repo)
    assert repo.api.status().verdicts == []


@pytest.mark.soak
def test_a_thread_on_a_commit_that_was_pushed_over_keeps_its_lines(server, repo):
    server.comment("bob", "lib/cart.py", 12, "Empty?")
    repo.write("lib/cart.py", "# More.\n" + repo.read("lib/cart.py")).commit("Again", "--amend")
    server.push("--force", "fix")
    other = server.clone("carol")
    other.review("pr", "checkout", "1")
    (thread,) = other.api.threads().threads
    assert (span(thread)[1], thread.snapshot) == (13, GUARDED)


@pytest.mark.soak
def test_a_moved_project_pages_and_rate_limits(server, repo):
    server.lab.largest_page = 2
    for line in (1, 2, 3):
        server.comment("bob", "notes.txt", line, f"On {line}")
    pull(repo)
    server.project.move("octo/store")
    repo.api.reply(repo.api.threads().threads[2].id, "Done.")
    server.lab.fail(429, "Retry later", {"Retry-After": "0"}, write=1)
    report = push(repo)
    assert (report.pull.repository, len(report.sent), len(server.texts())) == ("octo/store", 1, 4)

    server.lab.fail(429, "Retry later", {"RateLimit-Reset": str(int(time.time()) + 3570)})
    error = json.loads(repo.run("gitreview", "pr", "pull", "--json").stderr)["error"]
    assert (error["code"], "in 60 min" in error["hint"]) == ("rate_limited", True)


@pytest.mark.soak
def test_a_forks_branch_of_the_same_name_is_not_ours(hosted, repo):
    fork = hosted.lab.project("carol/shop", hosted.origin.clone("fork.git", "--bare").path)
    fields = {"source_branch": "fix", "target_branch": "main", "title": "Theirs"}
    path = f"/projects/{fork.id}/merge_requests"
    hosted.lab.call("carol", "POST", path, **fields, target_project_id=hosted.project.id)
    assert "has no open pull request" in repo.run("gitreview", "pr", "pull").stderr
    repo.git("switch", "main")
    assert repo.json("pr", "checkout", "!1")["branch"] == "pr-1"

    repo.git("switch", "--detach")
    job = {"CI_MERGE_REQUEST_REF_PATH": "refs/merge-requests/1/head"}
    assert repo.json("pr", "pull", env=job)["pull"]["title"] == "Theirs"


@pytest.mark.parametrize("has_times", [True, False])
@pytest.mark.soak
def test_the_list_of_approvals_is_enough(server, repo, has_times):
    server.lab.writes_system_notes, server.lab.tells_approval_times = False, has_times

    def after(action):
        if action:
            server.call("bob", "POST", action)
        return pull(repo).received.rounds, standing(repo).get("bob")

    server.ask("bob")
    assert [after("/approve"), after(None)] == [(1, "approved"), (0, "approved")]
    repo.write("more.txt", "x\n").commit()
    server.push("fix")
    assert after(None) == (0, "stale")
    assert [after("/unapprove"), after(None)] == [(1, "commented"), (0, "commented")]
    assert [after("/approve"), after(None)] == [(1, "approved"), (0, "approved")]


@pytest.mark.parametrize("lacks_approvals", [True, False])
@pytest.mark.soak
def test_a_server_with_few_calls_gets_everything_once(hosted, repo, lacks_approvals):
    lab = hosted.lab
    lab.absent = {"show_project", "diffs", "remark", "graphql", "drafts", "versions"}
    lab.absent |= {"approvals"} if lacks_approvals else set()
    lab.writes_system_notes = False
    repo.api.request(message="Guard the average")
    repo.review("pr", "create", "--yes")
    hosted.ask("bob")
    hosted.sign_in("bob")
    bob = hosted.clone("bob")
    assert bob.json("pr", "checkout", "1")["branch"] == "fix"
    bob.api.comment("lib/cart.py", lines=11, body="Unchanged.", draft=True)
    bob.api.submit("approve", "Good.")
    report = push(bob)
    assert (report.left, hosted.request.approvers) == ([], [lab.user("bob")])
    assert any("does not list approvals" in each for each in report.warnings) == lacks_approvals
    assert [hosted.notes()[0]["position"][name] for name in ("old_line", "new_line")] == [11, 11]

    bob.api.submit("request_changes", "On second thought.")
    report = push(bob)
    assert (report.left, hosted.request.approvers) == ([], [])
    assert any("did not take the request for changes" in each for each in report.warnings)
    assert (push(bob).sent, len(hosted.texts()), bob.bodies()) == ([], 3, ["Unchanged."])
    assert sum(each.op == "submit" for each in bob.api.log()) == 2


@pytest.mark.soak
def test_approving_again_after_a_push_is_for_the_new_head(server, as_bob):
    """GitLab keeps the first approval, with its time."""
    server.review("bob", "approve", "")
    as_bob.write("more.txt", "x\n").commit()
    server.push("fix")
    as_bob.api.submit("approve", "Still good.")
    assert push(as_bob).left == []
    server.sign_in("carol")
    other = server.clone("carol")
    other.review("pr", "checkout", "1")
    assert standing(other) == {"bob": "approved"}


def test_a_summary_that_is_edited_on_gitlab_is_pulled(server, repo, bobs):
    bobs.review("submit", "-m", "Summary.")
    push(bobs)
    bobs.review("push")
    server.sign_in("ada")
    repo.review("fetch")
    pull(repo)
    (discussion,) = server.request.discussions
    (note,) = discussion["notes"]
    place = f"/discussions/{discussion['id']}", note["id"]
    server.edit("bob", place, note["body"].replace("Summary.", "Reworded."))
    pull(repo)
    assert repo.bodies() == ["Reworded."]
