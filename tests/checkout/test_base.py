"""Finding the base where the usual signs are missing or wrong."""

import pytest


def shown(clone):
    diff = clone.api.diff()
    return [file.file for file in diff.files], " ".join(diff.notes)


def work_on(clone, *start):
    clone.git("switch", "--create", "fix", *start)
    clone.write("mine.txt", "mine\n").commit()


@pytest.mark.parametrize("name", ["trunk", "stable"])
@pytest.mark.parametrize("old_branch", ["kept", "deleted"])
def test_the_remotes_default_branch_was_renamed(repo, name, old_branch):
    bob = repo.clone("bob")
    repo.write("theirs.txt", "theirs\n").commit()
    repo.git("branch", "--move", name)
    bob.git("fetch", "--prune")
    work_on(bob, "--no-track", f"origin/{name}")
    if old_branch == "deleted":
        bob.git("branch", "--delete", "main")
    assert shown(bob)[0] == ["mine.txt"]
    assert "dangling_head" in [finding.code for finding in bob.api.doctor().findings]
    bob.git("remote", "set-head", "origin", "--auto")
    assert shown(bob) == (["mine.txt"], "")


def test_a_default_branch_of_an_unusual_name(repo):
    repo.git("branch", "--move", "dev")
    assert shown(repo) == ([], "")
    work_on(repo)
    assert "--base" in shown(repo)[1]
    repo.git("remote", "add", "-f", "origin", str(repo.clone("origin.git", "--bare").path))
    repo.git("remote", "set-head", "origin", "--delete")
    repo.git("branch", "--set-upstream-to", "origin/dev")
    assert shown(repo)[0] == ["mine.txt"]


@pytest.mark.parametrize("name", ["main", "master"])
def test_the_tracked_remote_is_ahead_of_a_stale_fork(repo, origin, name):
    acme = repo.clone("acme")
    acme.write("theirs.txt", "theirs\n").commit()
    acme.git("branch", "--move", name)
    repo.git("remote", "add", "-f", "acme", str(acme.path))
    work_on(repo, f"acme/{name}")
    files, notes = shown(repo)
    assert (files, f"acme/{name}" in notes) == (["mine.txt"], True)


def test_a_branch_that_tracks_its_own_copy_shows_what_was_pushed(repo, origin):
    work_on(repo)
    repo.git("push", "--set-upstream", "origin", "fix:ada/fix")
    repo.write("more.txt", "more\n").commit()
    assert shown(repo) == (["mine.txt", "more.txt"], "")


def test_a_chosen_base_that_is_gone_is_named(repo):
    repo.git("branch", "below")
    work_on(repo)
    repo.api.start(base="below")
    repo.git("branch", "--delete", "below")
    files, notes = shown(repo)
    assert (files, "below" in notes) == (["mine.txt"], True)


@pytest.mark.parametrize("head", ["on the branch", "detached"])
def test_an_approval_holds_in_a_clone_of_depth_one(repo, origin, head, fails):
    work_on(repo)
    repo.api.submit("approve")
    repo.git("push", "origin", "fix")
    repo.api.push()
    ci = origin.clone("ci", "--depth=1", "--branch=fix")
    if head == "detached":
        ci.git("switch", "--detach")
    ci.api.fetch()
    assert ci.api.check(require_approval=True).ok
    with fails("no_base"):
        ci.write("mine.txt", "other\n").api.check(require_approval=True)
