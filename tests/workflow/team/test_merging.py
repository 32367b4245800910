import itertools
import os

import pytest

from sandbox import AVERAGE, GUARDED, NOTES
from teamwork import advance, begin, changed, give, inbox, review


def hook(repo, name, script):
    file = repo.path / repo.git("rev-parse", "--git-path", f"hooks/{name}")
    file.parent.mkdir(exist_ok=True)
    file.write_text(f"#!/bin/sh\n{script}\n")
    file.chmod(0o755)
    return file


def test_it_fast_forwards_where_it_can(repo, origin, bob, approved):
    assert repo.json("merge") == {
        "review": "fix",
        "commit": approved,
        "target": "main",
        "pushed": True,
    }
    assert origin.tip("main") == repo.tip("main") == approved
    assert "fix: Ada merged it" in bob.review("fetch")
    assert (review(bob).state, review(bob).merged_as) == ("closed", approved)
    assert changed(bob, "--review", "fix") == ["lib/cart.py"]


@pytest.mark.parametrize(
    ("method", "parents", "commits"), [(None, 2, 3), ("squash", 1, 1), ("rebase", 1, 2)]
)
def test_each_way_onto_a_target_that_moved(repo, origin, bob, method, parents, commits):
    first = repo.tip("HEAD")
    begin(repo, a="1\n", b="2\n")
    repo.api.request(message="Two files\n\nBoth new.")
    give(bob)
    moved = advance(bob)
    commit = bob.api.merge("fix", method=method).commit
    assert origin.tip("main") == bob.tip("HEAD") == commit
    assert len(origin.git("log", "-1", "--format=%P", commit).split()) == parents
    assert int(origin.git("rev-list", "--count", f"{moved}..main")) == commits
    assert origin.git("diff", "--name-only", first, "main").split() == ["a", "b", "other.txt"]
    assert origin.git("log", "-1", "--format=%(trailers)", commit).split("\n") == [
        "Reviewed-by: Bob <bob@example.com>",
        f"Review: {review(bob).id}",
    ]
    assert origin.git("log", "-1", "--format=%an") == ("Ada" if method else "Bob")
    for each in origin.git("rev-list", f"{moved}..main").split():
        assert bob.api.review_of(each).name == "fix"
    assert bob.api.review_of(moved) is None


def test_no_ff_makes_a_merge_commit_anyway(repo, origin, approved):
    repo.review("merge", "--no-ff")
    assert origin.tip("main^2") == approved


def test_it_wants_what_check_wants(repo, origin, bob, asked, fails):
    before = origin.tip("main")
    with fails("no_approval"):
        repo.api.merge()
    thread = bob.api.checkout("fix") and bob.api.comment(body="Wait.")
    give(bob)
    with fails("open_thread"):
        repo.api.merge()
    repo.api.resolve(thread.id)
    repo.write("sneaked.txt", "Unread.\n").commit()
    repo.git("push")
    with fails("stale_approval"):
        repo.api.merge()
    assert origin.tip("main") == before


def test_uncommitted_work_and_unpushed_commits_stay_as_they_are(repo, origin, approved):
    main = repo.worktree("main", "main").write("lib/cart.py", "Half done.\n")
    own = repo.write("later.txt", "Later.\n").commit()
    repo.write("README.md", "Edited.\n")
    before = main.tip("HEAD")
    assert main.api.merge("fix").commit == origin.tip("main") == approved
    assert (main.tip("HEAD"), main.read("lib/cart.py")) == (before, "Half done.\n")
    assert (repo.tip("HEAD"), repo.read("README.md")) == (own, "Edited.\n")


def test_a_conflict_is_named_and_changes_nothing(repo, origin, bob, approved, fails):
    advance(bob, "lib/cart.py", bob.read("lib/cart.py").replace(AVERAGE, "    return 0"))
    before = origin.git("for-each-ref")
    with fails("merge_conflict") as caught:
        repo.api.merge()
    assert "lib/cart.py" in caught.value.message
    assert (origin.git("for-each-ref"), review(repo).state) == (before, "open")


def test_a_refused_push_gives_the_servers_reason(repo, origin, approved, fails):
    refusing = hook(origin, "pre-receive", "echo Frozen until Monday; exit 1")
    before = origin.git("for-each-ref")
    with fails("push_failed") as caught:
        repo.api.merge(method="squash")
    assert "Frozen until Monday" in caught.value.message
    assert (origin.git("for-each-ref"), review(repo).state) == (before, "open")
    refusing.unlink()
    assert repo.api.merge().commit == origin.tip("main")


def test_a_lost_race_is_named_and_the_next_run_wins(repo, origin, bob, approved, fails):
    theirs = bob.write("other.txt", "First.\n").commit()
    racing = hook(repo, "pre-push", f"unset GIT_DIR; git -C '{bob.path}' push -q origin main")
    with fails("lost_race"):
        repo.api.merge()
    assert (origin.tip("main"), review(repo).state) == (theirs, "open")
    racing.unlink()
    repo.api.merge()
    assert (origin.tip("main^1"), origin.tip("main^2")) == (theirs, approved)


def test_two_people_who_merge_land_it_once(repo, origin, bob, approved):
    commit = repo.api.merge(method="squash").commit
    assert bob.api.merge("fix", method="no-ff").commit == origin.tip("main") == commit


def test_a_deleted_branch_is_merged_as_it_was_requested(origin, approved):
    origin.git("branch", "-D", "fix")
    assert origin.clone("late").api.merge("fix").commit == origin.tip("main") == approved


def test_no_push_merges_here_and_a_second_run_pushes(repo, origin, approved):
    before = origin.git("for-each-ref")
    merged = repo.api.merge(method="squash", push=False)
    assert (merged.pushed, repo.tip("main"), origin.git("for-each-ref")) == (
        False,
        merged.commit,
        before,
    )
    assert repo.api.merge().commit == origin.tip("main") == merged.commit


def test_it_needs_no_remote(repo):
    head = begin(repo)
    repo.agent.request()
    repo.api.submit("approve")
    assert not repo.api.merge().pushed
    assert repo.tip("main") == head


def killed_merge(repo, commands, nth):
    """A stand-in for git kills its caller after the nth of these commands. False if none came."""
    shim, counter = repo.path.parent / "shim/git", repo.path.parent / "calls"
    shim.parent.mkdir(exist_ok=True)
    counter.write_text("")
    shim.write_text(
        f'#!/bin/sh\nexport PATH="{os.environ["PATH"]}"\ngit "$@"; status=$?\n'
        f'case " $* " in {"|".join(f"*[[:space:]]{each}[[:space:]]*" for each in commands)})\n'
        f'  echo >> {counter}; [ "$(wc -l < {counter})" = {nth} ] && kill -9 $PPID;; esac\n'
        "exit $status\n"
    )
    shim.chmod(0o755)
    env = {"PATH": f"{shim.parent}:{os.environ['PATH']}"}
    return repo.run("gitreview", "merge", "--squash", env=env).returncode != 0


def test_killed_just_after_the_push_a_second_run_finishes(repo, origin, bob, approved):
    moved = advance(bob)
    assert killed_merge(repo, ["push"], 1)
    assert review(repo).state == "open"
    assert repo.api.merge(method="squash").commit == origin.git("rev-list", f"{moved}..main")
    assert '"merged"' in origin.git("grep", "-h", "close_review", NOTES)


@pytest.mark.soak
def test_killed_at_each_step_nothing_lands_twice(repo, origin, bob):
    steps = ["fetch", "ls-remote", "commit-tree", "update-ref", "push"]
    for nth in itertools.count(1):
        name = f"work-{nth}"
        begin(repo, name, "origin/main", **{name: "Work.\n"})
        repo.api.request()
        give(bob, branch=name)
        moved = advance(bob, text=name)
        was_killed = killed_merge(repo, steps, nth)
        commit = repo.api.merge(method="squash").commit
        assert origin.git("rev-list", f"{moved}..main") == commit
        assert commit in origin.git("grep", "-h", "close_review", NOTES)
        if not was_killed:
            break
    assert nth > 10


def by_merge(clone):
    clone.git("merge", "--no-ff", "origin/fix", "-m", "Merge")


def by_squash(clone):
    clone.git("merge", "--squash", "origin/fix")
    clone.commit("Another title")


def by_rebase(clone):
    clone.git("cherry-pick", "main..origin/fix")


@pytest.mark.parametrize("land", [by_merge, by_squash, by_rebase])
def test_a_review_that_plain_git_merged_closes_at_the_next_fetch(repo, bob, carol, land):
    begin(repo)
    repo.write("a.txt", "1\n").commit("Second")
    repo.api.request()
    repo.api.comment(body="Still open.")
    repo.api.push()
    assert inbox(carol) == {"fix": "review_requested"}
    moved = advance(bob, "lib/cart.py", "# Above.\n" + bob.read("lib/cart.py"))
    bob.git("fetch")
    land(bob)
    landing = bob.tip("HEAD")
    bob.replace("lib/cart.py", GUARDED, "    return 1").commit("Change it again")
    bob.git("push")
    assert inbox(carol) == {}
    assert "has landed" in repo.review("fetch")
    assert review(repo).merged_as == review(carol).merged_as == landing
    for commit in repo.git("rev-list", f"{moved}..{landing}").split():
        assert repo.json("log", commit)["review"]["name"] == "fix"
    assert repo.run("git", "review", "log", moved).returncode
    repo.api.push()
    assert carol.api.push().sent == 0


def test_part_of_the_work_is_no_landing(repo, bob):
    begin(repo, a="1\n", b="2\n")
    repo.api.request()
    bob.git("fetch")
    bob.git("cherry-pick", "origin/fix")
    bob.git("push")
    repo.api.fetch()
    assert review(repo).state == "open"


def test_work_that_was_reverted_can_be_requested_again(repo, bob):
    old = advance(bob, "a", "1\n")
    bob.git("revert", "--no-edit", old)
    bob.git("push")
    repo.git("pull")
    begin(repo, a="1\n")
    repo.api.request()
    advance(bob)
    assert inbox(bob) == {"fix": "review_requested"}


def test_a_later_branch_of_that_name_starts_afresh(repo, bob, approved, fails):
    repo.api.merge(method="squash")
    repo.git("switch", "main")
    repo.git("branch", "-D", "fix")
    begin(repo, again="Again.\n")
    with fails("branch_rewritten") as caught:
        repo.api.request()
    repo.git(*caught.value.hint.split("`")[1].split()[1:])
    assert (repo.api.status().review, repo.api.status().verdicts) == (None, [])
    assert [each.code for each in repo.api.check(require_approval=True).reasons] == ["no_approval"]
    made = repo.api.request()
    assert (made.generation, made.request.version, made.request.reviewers) == (2, 1, [])
    assert inbox(bob) == {"fix": "review_requested"}
    with fails("no_approval"):
        bob.api.merge("fix")


def test_blame_falls_back_on_the_review(repo, approved):
    repo.api.merge(method="squash")
    repo.git("switch", "main")
    assert [each["name"] for each in repo.json("blame", "lib/cart.py:12")["reviews"]] == ["fix"]
    assert repo.json("blame", "lib/cart.py:1") == {"threads": [], "reviews": []}
    assert "Guard the average" in repo.review("blame", "lib/cart.py")


def test_a_fork_is_not_where_work_lands(repo, origin, approved):
    fork = repo.clone("fork.git", "--bare")
    fork.git("update-ref", "refs/heads/main", approved)
    repo.git("remote", "add", "fork", str(fork.path))
    assert repo.api.fetch("fork").merged == []
    repo.git("branch", "--set-upstream-to", "fork/fix")
    repo.api.merge()
    assert origin.tip("main") == approved


def test_a_review_that_cannot_be_closed_does_not_hold_up_a_fetch(repo, asked):
    # The closing event gets the same clock and time, so the one with the higher id comes last.
    for name in ("Eve", "Eva", "Evi"):
        last = {"clock": 2**53, "ts": "2999-01-01T00:00:00.000Z", "author": {"name": name}}
        repo.plant_event("reopen_review", review(repo).id, **last)
    repo.git("push", "origin", "fix:main")
    for _ in range(2):
        repo.review("fetch")
        assert repo.every_object().count('"op":"close_review"') == 1


def test_a_merge_that_stays_here_says_what_to_push_first(repo, approved):
    assert "push 'main' first" in repo.run("git", "review", "merge", "--no-push").stderr
    repo.api.merge("fix")
    assert repo.run("git", "review", "merge", "fix", "--no-push").stderr == ""


def test_a_verdict_that_comes_after_the_merge_begins_no_review(repo, approved, fails):
    repo.api.merge()
    with fails("review_closed"):
        repo.api.submit("approve")
    repo.git("switch", "--quiet", "main")
    with fails("review_closed"):
        repo.on("fix").submit("request_changes")
    assert len(repo.api.reviews()) == 1
    repo.git("switch", "--quiet", "fix")
    repo.write("more.txt", "New work.\n").api.submit("approve")
    assert len(repo.api.reviews()) == 2


def test_a_comment_that_comes_after_the_merge_says_where_it_went(repo, approved):
    repo.api.merge()
    first, second = (repo.run("git", "review", "comment", "-m", "Late.").stderr for _ in range(2))
    assert (first, second) == (
        "warning: 'fix' was merged, so this is in a new review of that name\n",
        "",
    )
