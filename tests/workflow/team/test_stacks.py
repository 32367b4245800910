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
