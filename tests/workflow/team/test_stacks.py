import pytest

from teamwork import begin, changed, give, review


@pytest.fixture
def stack(repo, bob):
    """`lower` adds a file, and `upper` changes a line of it."""
    begin(repo, "lower", a="1\n2\n", low="Low.\n")
    repo.api.request()
    begin(repo, "upper", a="1\nTwo\n")
    repo.api.request()


def test_a_child_targets_its_parent_and_shows_its_own_work(repo, bob, stack):
    assert review(repo, "upper").request.target == "lower"
    assert [item.stack for item in bob.api.inbox().items] == [["lower", "upper"]] * 2
    assert "stack: lower → upper" in repo.review()
    assert changed(repo) == changed(bob, "--review", "upper") == ["a"]
    repo.git("switch", "lower")
    repo.write("low", "Lower.\n").commit("Rewritten", "--amend")
    repo.git("push", "--force")
    assert repo.api.request().request.target == "main"
    bob.api.fetch()
    assert changed(bob, "--review", "upper") == ["a"]


@pytest.mark.parametrize("method", [None, "squash", "rebase"])
def test_when_the_parent_lands_the_child_takes_its_target(repo, origin, bob, carol, stack, method):
    give(bob, branch="lower")
    give(bob, branch="upper")
    bob.api.merge("lower", method=method)
    origin.git("branch", "-D", "lower")
    for clone in (repo, bob, carol):
        clone.api.fetch()
        assert review(clone, "upper").request.target == "main"
        [file] = clone.json("diff", "--review", "upper")["files"]
        assert (file["file"], file["additions"], file["deletions"]) == ("a", 1, 1)
    assert repo.api.status().stack == []
    repo.api.merge(method=method)
    assert origin.git("show", "main:a") == "1\nTwo"


def test_a_parent_that_plain_git_squashed_is_followed_too(repo, bob, stack):
    bob.git("fetch")
    bob.git("merge", "--squash", "origin/lower")
    bob.commit()
    bob.git("push")
    request = repo.api.request().request
    assert (request.target, changed(repo)) == ("main", ["a"])


def test_merging_the_top_lands_the_whole_stack(repo, stack):
    repo.git("push", "origin", "upper:main")
    assert repo.api.fetch().merged == ["lower", "upper"]


def test_a_parent_that_went_on_before_it_was_requested_is_found(repo, origin):
    begin(repo, "lower", a="1\n")
    begin(repo, "upper", b="2\n")
    repo.git("switch", "lower")
    repo.write("c", "3\n").commit()
    repo.api.request()
    repo.git("switch", "upper")
    assert (repo.api.request().request.target, changed(repo)) == ("lower", ["b"])


def test_a_child_that_is_requested_first_is_not_the_parent(repo, origin):
    begin(repo, "lower", a="1\n")
    begin(repo, "upper", b="2\n")
    repo.api.request()
    repo.git("switch", "lower")
    assert repo.api.request().request.target == "main"


def test_a_child_that_is_first_requested_after_the_squash(repo, bob):
    begin(repo, "lower", a="1\n")
    repo.api.request()
    begin(repo, "upper", b="2\n")
    give(bob, branch="lower")
    bob.api.merge("lower", method="squash")
    assert (repo.api.request().request.target, changed(repo)) == ("main", ["b"])


def test_work_that_goes_on_after_a_squash_is_reviewed_alone(repo, bob, approved, fails):
    repo.api.merge(method="squash")
    with fails("nothing_to_review"):
        repo.api.request()
    repo.write("more", "More.\n").commit("More")
    made = repo.api.request()
    assert (made.generation, made.request.title, changed(repo)) == (2, "More", ["more"])


def test_a_child_shows_its_own_work_before_it_is_requested(repo, asked):
    repo.git("switch", "--create", "upper")
    repo.write("b", "2\n")
    assert changed(repo) == ["b"]
    repo.commit()
    assert changed(repo) == ["b"]


@pytest.mark.soak
@pytest.mark.parametrize("method", [None, "no-ff"])
def test_reviews_that_landed_in_a_branch_are_part_of_its_own(repo, bob, method):
    begin(repo, "develop", one="1\n")
    repo.git("push", "--quiet", "origin", "develop")
    begin(repo, "fix", two="2\n")
    repo.api.request(target="develop")
    give(bob)
    repo.api.merge(method=method)
    repo.git("switch", "--quiet", "develop")
    assert changed(repo) == ["one", "two"]
    assert repo.api.request().request.target == "main"
    assert changed(repo) == ["one", "two"]


@pytest.mark.soak
def test_a_late_child_goes_where_its_parent_landed(repo, bob):
    begin(repo, "develop", one="1\n")
    repo.git("push", "--quiet", "origin", "develop")
    begin(repo, "fix", two="2\n")
    repo.api.request(target="develop")
    give(bob)
    repo.api.merge(method="squash")
    begin(repo, "child", three="3\n")
    assert repo.api.request().request.target == "develop"
    assert changed(repo) == ["three"]
    repo.api.request(target="main")
    assert changed(repo) == ["one", "three", "two"]


@pytest.mark.soak
def test_what_a_parent_dropped_does_not_land_with_its_child(repo, origin, bob, fails):
    begin(repo, kept="1\n", dropped="2\n")
    repo.api.request()
    begin(repo, "child", own="3\n")
    repo.api.request()
    repo.git("switch", "--quiet", "fix")
    repo.git("reset", "--quiet", "--hard", "HEAD~")
    repo.git("push", "--quiet", "--force", "origin", "fix")
    repo.api.request()
    give(bob)
    bob.api.merge("fix")
    give(bob, branch="child")
    assert changed(bob, "--review", "child") == ["own"]
    with fails("unreviewed_commits"):
        bob.api.merge("child")
    commit = bob.api.merge("child", method="rebase").commit
    assert {"kept", "dropped", "own"} & {*bob.git("ls-tree", "--name-only", commit).split()} == {
        "kept",
        "own",
    }
