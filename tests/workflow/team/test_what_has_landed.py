"""A review closes when its work has landed, and only then."""

import pytest

from teamwork import advance, begin, changed, give, inbox, review

pytestmark = pytest.mark.soak


def push_a_fix(repo, name, text):
    head = repo.write(name, text).commit("Fix it")
    repo.git("push", "--quiet", "origin", "fix")
    return head


@pytest.mark.parametrize("how", ["--ff-only", "--no-ff"])
def test_fixes_pushed_after_the_request_are_part_of_the_merge(repo, bob, approved, how):
    head = push_a_fix(repo, "more", "1\n")
    bob.git("pull", "--quiet", "--no-rebase", "--no-edit", how, "origin", "fix")
    bob.git("push", "--quiet", "origin", "main")
    repo.api.fetch()
    assert repo.api.status().review.merged_as == bob.git("rev-parse", "HEAD").strip()
    assert repo.api.review_of(head).name == "fix"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [("other", "1\n", "-mAll"), ("new", "one\ntwo\n", "-mAll"), ("new", "two\n", "--no-edit")],
)
def test_a_squash_with_fixes_is_found_once_the_branch_is_gone(repo, bob, name, text, message):
    begin(repo, new="one\n")
    repo.api.request()
    push_a_fix(repo, name, text)
    repo.git("switch", "--quiet", "main")
    repo.git("merge", "--quiet", "--squash", "fix")
    repo.git("commit", "--quiet", message)
    repo.git("push", "--quiet", "origin", "main", ":fix")
    bob.api.fetch()
    assert review(bob).merged_as == repo.git("rev-parse", "HEAD").strip()


@pytest.mark.parametrize(
    ("ours", "theirs"), [("a\nc\n", "a\nB\nc\n"), ("x\na\nb\nc\n", "a\nb\nc\nx\ny\n")]
)
def test_other_work_on_the_same_lines_is_no_landing(repo, bob, ours, theirs):
    advance(repo, "list", "a\nb\nc\n")
    begin(repo, list=ours)
    repo.api.request()
    advance(bob, "list", theirs)
    assert inbox(bob) == {"fix": "review_requested"}


def test_a_target_that_was_deleted_is_not_made_again(repo, origin, bob, fails):
    repo.git("push", "--quiet", "origin", "main:release")
    begin(repo)
    repo.api.request(target="release")
    give(bob)
    repo.git("push", "--quiet", "origin", ":release")
    with fails("unknown_target"):
        bob.api.merge("fix")
    assert (origin.tip("release"), review(bob).state) == (None, "open")


def test_work_that_is_only_tried_out_here_stays_open(repo, bob, approved):
    begin(repo, "other", "main", other="1\n")
    repo.api.request()
    bob.api.fetch()
    bob.git("merge", "--quiet", "origin/other")
    bob.api.merge("fix", push=False)
    assert (review(bob).state, review(bob, "other").state) == ("closed", "open")


def test_a_name_means_the_later_branch_once_there_is_one(repo, bob, approved, fails):
    old = repo.api.status().review.id
    repo.api.merge(method="squash")
    repo.write("more", "1\n").commit("Go on")
    assert not repo.on("fix").check(require_approval=True).ok
    repo.git("switch", "--quiet", "--force-create", "fix", "origin/main")
    repo.write("new", "1\n").commit("Begin again")
    assert changed(repo, "--review", "fix") == ["new"]
    assert changed(repo, "--review", old) == ["lib/cart.py"]
    with fails("no_request"):
        repo.api.merge("fix")


def test_with_no_remote_a_request_notices_the_landing(repo):
    begin(repo)
    first = repo.api.request()
    repo.git("branch", "--force", "main", "fix")
    repo.write("new", "1\n").commit("Begin again")
    second = repo.api.request()
    assert (second.id == first.id, second.request.version) == (False, 1)


def test_a_push_after_the_approval_is_not_ready_to_merge(repo, bob, approved):
    assert inbox(repo) == {"fix": "ready_to_merge"}
    push_a_fix(repo, "more", "1\n")
    assert inbox(repo) == {}
    give(bob)
    assert inbox(repo) == {"fix": "ready_to_merge"}


def test_a_merge_keeps_what_the_branch_took_from_upstream(repo, origin, bob):
    taken = begin(repo, theirs="1\n")
    repo.git("update-ref", "refs/remotes/upstream/main", taken)
    repo.write("own", "2\n").commit("Add to it")
    repo.api.request()
    give(bob)
    commit = repo.api.merge(method="no-ff").commit
    assert {"theirs", "own"} <= {*origin.git("ls-tree", "--name-only", commit).split()}


def test_it_says_when_the_target_here_stays_behind(bob, approved):
    before = bob.write("README.md", "Mine.\n").tip("HEAD")
    assert "`git pull` moves it" in bob.run("git", "review", "merge", "fix").stderr
    assert bob.tip("HEAD") == before


def test_a_log_of_nothing_says_that_a_commit_would_do(repo):
    assert "no thread or commit 'nope'" in repo.run("git", "review", "log", "nope").stderr
