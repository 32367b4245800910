import shutil

import pytest

from teamwork import advance, begin


def rewrite(repo):
    head = repo.write("more.txt", "More.\n").commit("Reworded", "--amend")
    repo.git("push", "--force")
    repo.api.request()
    return head


def test_it_gets_the_branch_and_follows_it_through_a_rewrite(repo, bob, asked):
    assert bob.api.checkout("fix").request.head == bob.tip("HEAD") == asked
    assert (bob.api.status().name, bob.api.status().role) == ("fix", "reviewer")
    head = rewrite(repo)
    bob.api.fetch()
    assert "git review checkout fix" in bob.review()
    bob.review("checkout", "fix")
    assert bob.tip("HEAD") == head


def test_a_verdict_on_a_checkout_that_is_behind_says_so(repo, bob, asked):
    def warning():
        return bob.run("git", "review", "submit", "--approve").stderr

    bob.api.checkout("fix")
    assert not warning()
    head = rewrite(repo)
    bob.api.fetch()
    assert f"is on {asked[:7]}, and the branch has moved to {head[:7]}" in warning()
    bob.api.checkout("fix")
    assert not warning()


def test_it_never_loses_local_work(repo, bob, asked, fails):
    bob.write("README.md", "Edited.\n")
    with fails("local_work"):
        bob.api.checkout("fix")
    assert bob.read("README.md") == "Edited.\n"
    bob.git("switch", "--detach")
    bob.commit()
    with fails("local_work"):
        bob.api.checkout("fix")
    bob.git("branch", "kept")
    bob.api.checkout("fix")
    own = bob.write("bob.txt", "Mine.\n").commit()
    bob.api.checkout("fix")
    rewrite(repo)
    with fails("local_work"):
        bob.api.checkout("fix")
    assert bob.tip("fix") == own


def test_an_ignored_file_is_not_overwritten(repo, bob, fails):
    begin(repo, settings="Theirs.\n")
    repo.api.request()
    bob.write(".git/info/exclude", "settings\n").write("settings", "Mine.\n")
    with fails("local_work"):
        bob.api.checkout("fix")
    assert bob.read("settings") == "Mine.\n"


def test_a_worktree_leaves_this_one_alone(bob, asked, fails):
    bob.write("README.md", "Edited.\n")
    folder = bob.path.parent / "beside"
    assert bob.json("checkout", "fix", "--worktree", "../beside")["worktree"] == str(folder)
    assert bob.json("status", cwd="../beside")["review"]["request"]["head"] == asked
    assert bob.git("status", "--short", "--branch") == "## main...origin/main\n M README.md"
    with fails("branch_in_use"):
        bob.api.checkout("fix")


def test_a_deleted_branch_comes_from_its_version_ref(origin, asked):
    origin.git("branch", "-D", "fix")
    late = origin.clone("late")
    late.api.checkout("fix")
    assert late.tip("HEAD") == asked


def test_a_shallow_clone_of_one_branch_can_review_and_merge(origin, bob, asked):
    advance(bob)
    narrow = origin.clone("narrow", "--depth=2")
    narrow.api.checkout("fix")
    assert [each.file for each in narrow.api.diff().files] == ["lib/cart.py"]
    narrow.api.submit("approve")
    assert narrow.api.merge().commit == origin.tip("main")


def test_an_unknown_name_is_an_error(bob, fails):
    with fails("unknown_review"):
        bob.api.checkout("nothing")
    assert "name it 'fix'" in bob.run("git", "review", "checkout", "origin/fix").stderr


def test_a_verdict_on_nothing_names_the_requests_that_it_may_have_meant(bob, asked):
    def warning(*args):
        return bob.run("git", "review", "submit", *args).stderr

    assert warning("--approve") == ""
    bob.api.fetch()
    assert "add `--review NAME`: fix" in warning("--approve")
    assert warning("-m", "Just a note.") == warning("--approve", "--review", "fix") == ""


def test_a_requested_review_is_made_active_only_where_its_code_is(repo, bob, asked, fails):
    bob.api.fetch()
    for branch in ("main", "unrelated"):
        bob.git("switch", "--force-create", branch)
        for take_up in (bob.api.switch, bob.api.start):
            with fails("other_branch"):
                take_up("fix")
        assert bob.api.status().name == branch
    bob.git("switch", "--create", "under-another-name", asked)
    assert bob.api.switch("fix").active

    repo.api.start("second-pass")
    assert repo.api.switch("fix").active


@pytest.mark.soak
def test_a_worktree_whose_folder_was_deleted_is_named_with_its_cure(bob, asked):
    def hint(who, *args):
        return who.run("git", "review", *args).stderr.partition("hint:")[2]

    shutil.rmtree(bob.api.checkout("fix", worktree="../beside").worktree)
    assert bob.api.inbox().items[0].worktree is None
    assert "git worktree prune" in hint(bob, "checkout", "fix")
    bob.git("worktree", "prune")
    bob.api.checkout("fix")
    bob.api.submit("approve")
    bob.git("worktree", "add", "../beside", "main")
    shutil.rmtree(bob.path.parent / "beside")
    assert "git worktree prune" in hint(bob, "merge", "--no-push")
