"""The two ways to reach objects behave alike, and git's processes end with their use."""

import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from gitreview.git.database import piped
from gitreview.git.process import Git
from gitreview.git.repository import Repository
from gitreview.service import page
from gitreview.service.service import Service

from sandbox import AVERAGE, CART, GUARDED, Repo

BOTH = pytest.mark.parametrize("name", ["sha1", "sha256"])


def made(tmp_path, name):
    repo = Repo.init(tmp_path / name, f"--object-format={name}").write("lib/cart.py", CART)
    repo.commit()
    return repo


def opened(repo):
    return closing(Repository(repo.path, inherit=False))


@pytest.fixture
def repo(tmp_path):
    return made(tmp_path, "sha256")


@pytest.fixture
def started(monkeypatch):
    """Every git process that the product starts in this one."""
    processes, start = [], Git.start

    def watched(*args, **options):
        processes.append(start(*args, **options))
        return processes[-1]

    monkeypatch.setattr(Git, "start", watched)
    return processes


def running(processes):
    return [process.args for process in processes if process.returncode is None]


def test_a_review_from_comment_to_purge(repo):
    origin = repo.clone("origin.git", "--bare")
    repo.git("remote", "add", "origin", origin.path.as_uri())
    repo.git("switch", "-c", "fix")
    repo.replace("lib/cart.py", AVERAGE, GUARDED)
    thread = repo.json("comment", "lib/cart.py:12", "-m", "Why zero?", "--draft")["id"]
    secret = repo.api.comment(body="hunter2").id
    repo.api.submit("request_changes")
    private = Repo(repo.path / ".git/review/private.git")
    assert private.git("rev-parse", "--show-object-format") == "sha256"

    repo.write("lib/cart.py", "import os\n" + repo.read("lib/cart.py"))
    assert repo.api.show(thread).range.start_line == 13
    assert [file.additions for file in repo.api.diff(since_last=True).files] == [1]
    repo.review("purge", secret, "--yes")
    repo.commit()
    repo.git("push", "origin", "fix")
    repo.api.push()

    bob = origin.clone("bob", "--branch=fix")
    bob.api.fetch()
    assert bob.bodies() == ["Why zero?"]
    for each in (repo, private, origin):
        assert "hunter2" not in each.every_object()
        each.git("fsck", "--strict")


@BOTH
def test_ids_and_trees_are_gits(tmp_path, name):
    repo = made(tmp_path, name)
    for path in ("lib.py", "lib-x", "lib0", "lib/a b/c"):
        repo.write(path, path)
    with opened(repo) as ours:
        objects, first = ours.objects, repo.git("rev-parse", "HEAD")
        file = repo.git("hash-object", "lib.py")
        assert objects.blob_id(b"lib.py") == objects.file_id(str(repo.path / "lib.py")) == file
        assert objects.empty_tree == repo.git("mktree")
        second = repo.commit()
        repo.git("tag", "-m", "One", "v1")
        edits = {now.path: (now.mode, now.id) for _, now in objects.differences(first, second)}
        tree = objects.write_tree(first, edits)
        assert tree == repo.git("rev-parse", "HEAD^{tree}")
        assert tree == objects.tree_id(repo.git("rev-parse", "v1"))
        assert objects.write_tree(second, dict.fromkeys(edits)) == objects.tree_id(first)


@BOTH
def test_only_the_object_of_that_very_id_is_read(tmp_path, name):
    repo = made(tmp_path, name)
    blob = repo.git("rev-parse", "HEAD:lib/cart.py")
    repo.git("replace", blob, repo.git("hash-object", "-w", "--stdin", stdin="Another"))
    other_format = blob[:40] if name == "sha256" else blob.ljust(64, "0")
    with opened(repo) as ours:
        for id in ("HEAD", "HEAD:lib/cart.py", "", f"{blob}\ninfo {blob}", other_format):
            assert not ours.objects.has(id)
            assert ours.objects.blob(id) is ours.objects.tree_id(id) is None
        assert ours.objects.blob(blob) == CART.encode()


@BOTH
@pytest.mark.parametrize("damage", ["emptied", "cut short", "swapped"])
def test_a_damaged_object_is_absent_and_the_next_is_read(tmp_path, name, damage):
    repo = made(tmp_path, name)
    texts = [os.urandom(50_000).hex(), "Whole"]
    ids = [repo.git("hash-object", "-w", "--stdin", stdin=text) for text in texts]
    bad, good = (repo.path / ".git/objects" / id[:2] / id[2:] for id in ids)
    left = {"emptied": b"", "cut short": bad.read_bytes()[:-9], "swapped": good.read_bytes()}
    bad.unlink()
    bad.write_bytes(left[damage])
    with opened(repo) as ours:
        assert [ours.objects.blob(id) for id in ids] == [None, b"Whole"]


@BOTH
def test_a_partial_clone_is_not_asked_to_fetch(tmp_path, name):
    repo = made(tmp_path, name)
    repo.git("config", "uploadpack.allowFilter", "true")
    blob = repo.git("rev-parse", "HEAD:lib/cart.py")
    clone = repo.clone("bob", "--filter=blob:none", "--no-checkout")
    with opened(clone) as ours:
        assert ours.objects.blob_at(ours.head.commit, b"lib/cart.py") == blob
        assert ours.objects.blob(blob) is None
        clone.git("checkout", "main")
        assert ours.objects.blob(blob) == CART.encode()


@BOTH
def test_a_lost_folder_does_not_pass_for_an_empty_one(tmp_path, name, fails):
    repo = made(tmp_path, name)
    head, lost = repo.git("rev-parse", "HEAD", "HEAD:lib").split()
    (repo.path / ".git/objects" / lost[:2] / lost[2:]).unlink()
    with opened(repo) as ours:
        with fails("git_failed"):
            ours.objects.entry(head, b"lib/cart.py")
        with fails("git_failed"):
            list(ours.objects.differences(None, head))


HOOK = f"""#!{sys.executable}
from pathlib import Path
from gitreview.git.repository import Repository
from gitreview.git.trees.snapshots import scratch

old, new, _ = input().split()
repo = Repository(Path.cwd(), inherit=True)
with scratch(repo) as trees:
    for objects in (repo.objects, trees.objects):
        print("Read:", *(objects.blob(objects.blob_at(id, b"a")).decode() for id in (old, new)))
"""


@BOTH
def test_a_servers_hook_reads_what_is_pushed_and_what_was_there(tmp_path, name):
    repo = made(tmp_path, name)
    repo.write("a", "old").commit()
    origin = repo.clone("café: a.git", "--bare")
    (origin.write("hooks/pre-receive", HOOK).path / "hooks/pre-receive").chmod(0o755)
    repo.write("a", "new").commit()
    assert repo.run("git", "push", str(origin.path), "main").stderr.count("Read: old new") == 2


def test_one_process_answers_every_thread_and_is_replaced_if_it_is_killed(repo, started):
    with opened(repo) as ours:
        texts = [b"%d" % n * 10_000 for n in range(40)]
        ids = list(map(ours.objects.write_blob, texts))
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(ours.objects.blob, ids)) == texts
        assert len(running(started)) == 2
        for process in started[-2:]:
            process.kill()
        assert ours.objects.blob(ours.objects.write_blob(b"More")) == b"More"
        started[-1].kill()
        assert ours.objects.blob(ids[0]) == texts[0]
    assert not running(started)


def test_no_process_outlives_a_command(repo, started, fails):
    api = repo.replace("lib/cart.py", AVERAGE, GUARDED).api
    api.comment("lib/cart.py", lines=12, body="Why?", draft=True)
    api.submit("approve")
    api.diff(since_last=True)
    with fails("bad_range"):
        api.comment("lib/cart.py", lines=99, body="Why?")
    assert any("cat-file" in process.args for process in started)
    assert not running(started)


def test_the_process_of_a_page_ends_when_it_is_idle(repo, started, monkeypatch):
    monkeypatch.setattr(piped, "IDLE_SECONDS", 0.05)
    repo.replace("lib/cart.py", AVERAGE, GUARDED)
    [file] = page.read(Service.open(repo.path)).files
    before = len(started)
    assert not running(started)
    assert file.old_data == CART.encode()
    assert len(started) > before
    deadline = time.monotonic() + 30
    while running(started) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not running(started)


@pytest.mark.parametrize("command", ["fetch", "push"])
@BOTH
def test_a_remote_of_the_other_format_is_named_as_the_cause(tmp_path, name, command):
    repo, other = (made(tmp_path, each) for each in sorted(["sha1", "sha256"], key=name.__ne__))
    for each in (repo, other):
        each.api.comment(body="Hm.")
    tips = repo.tip(), other.tip()
    repo.git("remote", "add", "origin", other.path.as_uri())
    done = repo.run("git", "review", command)
    assert done.returncode
    assert "algorithm" in done.stderr
    assert (repo.tip(), other.tip()) == tips
