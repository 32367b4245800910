"""The pre-receive hook, apart from what it asks of a landing."""

import os
import shutil

import pytest

from gating import POLICY
from sandbox import NOTES
from teamwork import begin

soak = pytest.mark.soak
RELEASES = f'{POLICY}[branch "release/*"]\n'


def test_a_protected_branch_is_neither_rewound_nor_deleted(team):
    team.protect().hook().origin.git("config", "receive.denyDeleteCurrent", "ignore")
    assert "first parents" in team.push("+HEAD~:main")
    assert "cannot be deleted" in team.push(":main")
    begin(team.ada)
    assert not team.push("fix")
    assert team.origin.tip("main") == team.root


@soak
def test_the_old_tip_must_stay_a_first_parent(team):
    team.protect().ask()
    team.give(team.bob)
    team.land("other")
    team.ada.git("pull", "--quiet", "--no-rebase", "--no-edit", "origin", "main")
    assert "first parents" in team.hook().push()


@soak
def test_another_name_for_a_protected_branch_is_protected(team):
    team.protect().hook().origin.git("symbolic-ref", "refs/heads/master", "refs/heads/main")
    begin(team.ada)
    assert "(no_approval)" in team.push("HEAD:master")


@soak
def test_statements_and_versions_stay(team):
    head = team.protect().ask()
    ada, (statement,) = team.hook().ada, team.statements("request")
    version = f"refs/review/versions/{head}"
    assert "(version_removed)" in team.push(f":{version}")
    assert "(version_removed)" in team.push(f"+HEAD~:{version}")
    assert "(statement_dropped)" in team.push(f":{NOTES}")
    kept = ada.tip()
    ada.git("notes", "--ref", NOTES, "remove", statement)
    assert "(statement_dropped)" in team.push(NOTES)
    ada.git("update-ref", NOTES, kept)
    ada.plant_event("purge", "r_1", events=[statement])
    assert "(statement_dropped)" in team.push(NOTES)


@soak
def test_a_comment_can_still_be_purged(team):
    team.protect().ask()
    thread = team.hook().ada.api.comment(body="The password is hunter2.").id
    team.ada.api.push()
    team.ada.review("purge", thread, "--yes", "--rewrite-remote")
    assert "hunter2" not in team.origin.git("log", "--patch", NOTES)
    assert team.statements("request")


@soak
def test_notes_in_the_same_push_count_and_a_refused_push_leaves_nothing(team):
    team.protect().ask()
    bob = team.hook().bob
    bob.api.checkout("fix")
    bob.api.submit("approve")
    before = team.origin.every_object()
    assert "(version_removed)" in team.push("fix:main", NOTES, "fix:refs/review/versions/x", by=bob)
    assert team.origin.every_object() == before
    assert "(no_approval)" in team.push("fix:main", by=bob)
    assert not team.push("fix:main", NOTES, by=bob)


@soak
def test_merge_sends_the_statements_before_the_branch(team):
    team.protect().ask()
    team.hook().bob.api.fetch()
    team.bob.on("fix").submit("approve")
    assert team.bob.api.merge("fix").commit == team.origin.tip("main")


@soak
def test_a_new_protected_branch_starts_at_a_verified_landing(team):
    head = team.protect(RELEASES).ask(one="1\n", two="2\n")
    assert "verified landing" in team.hook().push("HEAD:refs/heads/release/1")
    team.give(team.bob)
    team.ada.api.merge()
    assert team.push("HEAD~:refs/heads/release/1")
    assert team.push("HEAD~3:refs/heads/release/1")
    assert not team.push("HEAD:refs/heads/release/1")
    team.land("other")
    begin(team.ada, "backport", head, three="3\n")
    team.ada.api.request(target="release/1")
    assert team.push("HEAD:release/1")
    team.give(team.bob, branch="backport")
    team.ada.api.merge()
    result = team.verify("release/1")
    assert result.ok
    assert [each.review for each in result.landings] == ["fix", "backport"]


@soak
def test_a_first_policy_must_be_readable_and_a_proposal_may_be_mended(team):
    ada = team.hook().ada
    ada.write(".reviewconfig", f"{POLICY}signed = flase\n").commit()
    assert "line 2" in team.push()
    assert not team.push("HEAD:refs/heads/policy")
    ada.write(".reviewconfig", f"{POLICY}signed = false\n").commit()
    assert not team.push("HEAD:policy", "HEAD:main")


@soak
def test_it_refuses_if_it_cannot_run(team, tmp_path):
    team.protect().ask()
    team.give(team.bob)
    team.hook()
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/ssh-keygen").symlink_to(shutil.which("false"))
    env = {"PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    done = team.ada.run("git", "push", "origin", "HEAD:main", env=env)
    assert "could not be checked" in done.stderr
    assert team.origin.tip("main") == team.root
    team.origin.replace("hooks/pre-receive", " -P ", ".gone -P ")
    assert team.push()


@soak
def test_a_damaged_cache_is_made_again(team):
    team.protect().ask()
    team.give(team.bob)
    team.hook().origin.write("review-hook/index.sqlite", "Not a database." * 100)
    assert not team.push()


@soak
def test_it_is_installed_beside_another_hook(team, repo):
    origin, own = team.origin, "#!/bin/sh\ncat > seen\n! grep -q secret seen\n"
    origin.write("hooks/pre-receive", own)
    (origin.path / "hooks/pre-receive").chmod(0o755)
    assert "Nothing to change" in team.hook().origin.review("hooks", "install", "pre-receive")
    assert team.push("HEAD:refs/heads/secret")
    assert "secret" in origin.read("seen")
    origin.review("hooks", "uninstall", "pre-receive")
    assert origin.read("hooks/pre-receive") == own
    assert "bare" in repo.run("git", "review", "hooks", "install", "pre-receive").stderr
