import os
import shutil
import subprocess

import pytest

from sandbox import NOTES

GERRIT = "Verified+1: Build Bot <ci@example.com>\nCode-Review+2: Ada\r\n\n\nProject: demo  "


def everything(repo):
    return repo.api.threads(all=True)


def executable(repo, name, script):
    (repo.write(name, f"#!/bin/sh\n{script}\n").path / name).chmod(0o755)


@pytest.mark.parametrize("transport", ["file", "daemon"])
def test_offline_clones_converge(repo, origin, bob, transport, request):
    if transport == "daemon":
        for clone in (repo, bob):
            clone.git("remote", "set-url", "origin", request.getfixturevalue("daemon"))
    thread = repo.api.comment("lib/cart.py", lines=8, body="Ada's")
    bob.api.comment("lib/cart.py", lines=12, body="Bob's")
    assert repo.api.push().sent == 2
    result = bob.api.push()
    assert (result.received, result.sent) == (2, 2)
    bob.api.reply(thread.id, "Hold on.")
    repo.api.resolve(thread.id)
    bob.api.push()
    repo.api.push()
    assert bob.api.fetch().received == 1
    assert everything(repo) == everything(bob)
    assert [review.name for review in repo.api.reviews()] == ["main"]
    assert len(repo.api.show(thread.id).unseen) == 1
    assert repo.tip() == bob.tip() == origin.tip()
    assert origin.git("rev-list", "--merges", NOTES) == ""


@pytest.mark.parametrize("transport", ["file", "daemon"])
def test_plain_fetch_and_push_carry_reviews(repo, origin, bob, transport, request):
    for clone in (repo, bob):
        if transport == "daemon":
            clone.git("remote", "set-url", "origin", request.getfixturevalue("daemon"))
        clone.api.init(push=True)
        clone.git("fetch")
        clone.api.comment(body=clone.path.name)
    repo.git("push")
    bob.git("push")
    repo.git("fetch")
    assert sorted(repo.bodies()) == ["ada", "bob"]
    assert everything(repo) == everything(bob)


def test_after_a_fetch_a_plain_push_of_the_ref_is_a_fast_forward(repo, origin, bob):
    repo.api.comment(body="ada")
    repo.git("push", "origin", NOTES)
    bob.api.comment(body="bob")
    bob.api.fetch()
    bob.git("push", "origin", NOTES)
    assert sorted(origin.bodies()) == ["ada", "bob"]


def test_a_plain_notes_merge_never_conflicts(repo, bob):
    repo.api.comment(body="ada")
    bob.api.comment(body="bob")
    bob.git("fetch", str(repo.path), f"{NOTES}:refs/notes/theirs")
    bob.git("notes", "--ref", "review", "merge", "refs/notes/theirs")
    assert sorted(bob.bodies()) == ["ada", "bob"]


@pytest.mark.soak
def test_eight_clones_pushing_at_once_lose_nothing(origin, daemon):
    clones = [origin.clone(f"clone{n}", url=daemon) for n in range(8)]
    script = "for n in 1 2 3; do git review comment -m $0-$n && git review push || exit; done"
    runs = [
        subprocess.Popen(["sh", "-c", script, str(n)], cwd=clone.path, stderr=subprocess.PIPE)
        for n, clone in enumerate(clones)
    ]
    assert [(run.communicate()[1], run.returncode) for run in runs] == [(b"", 0)] * 8
    assert sorted(origin.bodies()) == [f"{n}-{k}" for n in range(8) for k in (1, 2, 3)]


@pytest.mark.parametrize("mishap", [["-d", NOTES], [NOTES, f"{NOTES}~"]])
def test_a_remote_that_lost_events_gets_them_back(repo, origin, mishap):
    for body in ("one", "two"):
        repo.api.comment(body=body)
        repo.api.push()
    origin.git("update-ref", *mishap)
    repo.api.push()
    carol = origin.clone("carol")
    carol.api.fetch()
    assert carol.bodies() == ["one", "two"]


def test_a_refspec_that_overwrites_the_ref_loses_nothing(repo, origin, bob):
    repo.api.comment(body="ada")
    repo.api.push()
    bob.git("config", "--add", "remote.origin.fetch", "+refs/notes/*:refs/notes/*")
    bob.api.comment(body="unpushed")
    bob.git("fetch", "--prune")
    bob.git("reflog", "expire", "--expire=now", "--all")
    bob.git("gc", "--quiet", "--prune=now")
    assert sorted(bob.bodies()) == ["ada", "unpushed"]
    assert "overwriting_refspec" in [finding.code for finding in bob.api.doctor().findings]


def test_other_tools_notes_survive_byte_for_byte(repo, origin, bob):
    commit = repo.git("rev-parse", "HEAD")
    gerrit = origin.plant(GERRIT, commit)
    uuid = "0b0e7c1c-5a55-4d1e-9a39-3f0c2f6a7d11"
    gn = repo.plant('{"op": "add_thread", "text": "from gn"}', uuid)
    repo.plant("a clashing note", f"{commit[:2]}/{commit[2:]}")
    for clone in (repo, bob):
        clone.api.comment(body=clone.path.name)
        clone.api.push()
    repo.api.fetch()
    for place in (origin, repo, bob):
        assert place.git("notes", "--ref", "review", "list", commit) == gerrit
        assert place.git("rev-parse", f"{NOTES}:{uuid}") == gn
        diagnosis = place.api.doctor()
        assert (diagnosis.foreign, diagnosis.malformed) == (2, 0)


def test_a_note_that_only_we_changed_is_no_clash(repo, origin):
    repo.git("notes", "--ref", "review", "add", "-m", "first")
    repo.api.push()
    repo.git("notes", "--ref", "review", "add", "-f", "-m", "second")
    repo.api.push()
    assert origin.git("notes", "--ref", "review", "show", "main") == "second"


def test_no_union_brings_a_purged_event_back(repo, origin, bob):
    repo.api.comment(body="stays")
    repo.api.comment(body="secret")
    secret = repo.api.log()[0].id
    bob.git("fetch", str(repo.path), f"{NOTES}:{NOTES}")
    assert bob.bodies() == ["stays", "secret"]
    purge = repo.plant_event("purge", repo.api.reviews()[0].id, events=[secret])
    repo.plant_event("purge", repo.api.reviews()[0].id, events=[purge])
    assert repo.bodies() == ["stays"]
    repo.api.push()
    bob.api.comment(body="new")
    bob.api.push()
    assert bob.bodies() == ["stays", "new"]
    assert secret not in origin.every_object().replace(f'["{secret}"]', "")
    assert purge in origin.git("notes", "--ref", "review", "list")


def test_a_dry_run_sends_nothing(repo, origin):
    repo.api.comment(body="one")
    assert repo.api.push(dry_run=True).sent == 2
    assert origin.tip() is None
    assert repo.api.status().unpushed == {"origin": 2}
    repo.api.push()
    assert (repo.api.status().unpushed, repo.api.push().sent) == ({"origin": 0}, 0)


def test_a_push_with_nothing_to_unite_does_not_load_libgit2(repo, origin):
    def loaded_by_push():
        repo.api.comment(body="one")
        os.environ["PYTHONPROFILEIMPORTTIME"] = "1"
        return repo.run("git", "review", "push").stderr.split()

    loaded_by_push()
    loaded = loaded_by_push()
    assert ("typer" in loaded, "pygit2" in loaded) == (True, False)
    assert origin.tip() == repo.tip()


def test_a_declined_push_says_why_and_keeps_the_comment(repo, origin, fails):
    executable(origin, "hooks/pre-receive", "exit 1")
    repo.api.comment(body="kept")
    with fails("push_failed") as caught:
        repo.api.push()
    assert "pre-receive hook declined" in caught.value.message
    assert repo.bodies() == ["kept"]


def test_init_is_repeatable_and_deinit_undoes_it(repo, origin):
    executable(repo, ".git/hooks/pre-push", 'cat > "$1.refs"; [ ! -e veto ]')
    before = repo.read(".git/config"), repo.read(".git/hooks/pre-push")
    repo.api.init(push=True)
    repo.api.init(push=True)
    repo.api.comment(body="one")
    repo.write("veto", "").commit()
    assert repo.run("git", "push").returncode == 1
    assert repo.read("origin.refs").startswith("refs/heads/main ")
    assert origin.tip() is None
    repo.git("config", "--unset", "branch.main.review")
    repo.api.deinit()
    assert (repo.read(".git/config"), repo.read(".git/hooks/pre-push")) == before


def test_the_hook_sends_only_to_enrolled_remotes_and_not_on_a_dry_run(repo, origin):
    other = origin.clone("other.git", "--bare")
    repo.git("remote", "add", "other", str(other.path))
    repo.api.init(push=True)
    repo.api.comment(body="one")
    repo.git("push", "other", "main")
    repo.git("push", str(other.path), "main")
    repo.git("push", "--dry-run")
    assert other.tip() is origin.tip() is None
    repo.git("push", "origin", NOTES)
    assert origin.bodies() == ["one"]


def test_the_hook_never_fails_a_push(repo, origin):
    repo.api.init(push=True)
    repo.api.comment(body="one")
    executable(origin, "hooks/update", '[ "$1" = refs/heads/main ]')
    repo.write("a", "a").commit()
    repo.git("push")
    repo.replace(".git/hooks/pre-push", "python=", "python=/gone")
    commit = repo.write("a", "b").commit()
    repo.git("push", env={"PATH": f"{shutil.which('git').removesuffix('/git')}:/usr/bin:/bin"})
    assert origin.tip("main") == commit


def test_init_leaves_a_shared_hooks_folder_alone(repo, origin, fails):
    repo.git("config", "core.hooksPath", ".husky")
    with fails("foreign_hooks"):
        repo.api.init(push=True)
    assert repo.git("status", "--short") == ""


def test_init_does_not_move_a_hook_that_goes_by_its_name(repo, origin, fails):
    executable(repo, ".git/hooks/pre-push", 'case $(basename "$0") in pre-push) exit 1;; esac')
    with fails("foreign_hooks"):
        repo.api.init(push=True)


def test_deinit_after_the_remote_was_renamed(repo, origin):
    repo.api.init()
    repo.git("remote", "rename", "origin", "up")
    repo.api.deinit()
    assert "notes" not in repo.read(".git/config")


def test_a_remote_with_a_push_url_of_its_own(repo, origin):
    fork = origin.clone("fork.git", "--bare")
    repo.git("remote", "set-url", "--push", "origin", str(fork.path))
    for body in ("one", "two"):
        repo.api.comment(body=body)
        repo.api.push()
    assert (fork.bodies(), origin.tip()) == (["one", "two"], None)
