import json
import subprocess
import sys

import pytest

from gitreview import NewComment

from sandbox import NOTES, Repo, blob_id

WRITER = """
import sys, gitreview
for n in range(25):
    gitreview.open().comment("lib/cart.py", lines=8, body=f"{sys.argv[1]}-{n}")
"""


def test_an_event_is_one_json_line_filed_under_its_own_id(repo):
    thread = repo.api.comment("lib/cart.py", lines=(7, 8), body="Why?")
    notes = [line.split() for line in repo.git("notes", "--ref", "review", "list").splitlines()]
    assert all(note == annotated for note, annotated in notes)
    files = repo.git("ls-tree", "-r", "--name-only", NOTES).split()
    assert sorted(files) == sorted(f"{id[:2]}/{id[2:4]}/{id[4:]}" for id, _ in notes)
    events = {e["op"]: e for e in (json.loads(repo.git("show", id)) for id, _ in notes)}
    event = events["add_thread"]
    assert (event["v"], event["clock"], event["thread"]) == (1, 2, thread.id)
    assert event["author"] == {"name": "Ada", "email": "ada@example.com"}
    assert event["anchor"]["blob"] == repo.git("rev-parse", "HEAD:lib/cart.py")
    assert event["anchor"]["before"] == "\n\ndef total(items):"
    assert repo.git("rev-list", "--count", NOTES) == "1"


@pytest.mark.soak
def test_eight_writers_across_worktrees_with_gc_running_lose_nothing(repo):
    repo.api.start("shared")
    places = [repo, *(repo.worktree(f"wt{n}") for n in range(3))]
    for place in places:
        place.api.switch("shared")
    writers = [
        subprocess.Popen(
            [sys.executable, "-c", WRITER, str(n)], cwd=places[n % 4].path, stderr=subprocess.PIPE
        )
        for n in range(8)
    ]
    collections = 0
    while any(writer.poll() is None for writer in writers):
        collections += repo.run("git", "gc", "--quiet").returncode == 0
    assert [(writer.communicate()[1], writer.returncode) for writer in writers] == [(b"", 0)] * 8
    assert collections > 0
    assert sorted(repo.bodies()) == sorted(f"{w}-{n}" for w in range(8) for n in range(25))
    assert len(repo.git("notes", "--ref", "review", "list").splitlines()) == 201
    repo.git("fsck", "--strict")


def test_a_large_batch_goes_in_as_a_pack_in_one_commit(repo):
    before = int(repo.git("count-objects").split()[0])
    repo.api.comment_batch([NewComment(path="README.md", body=str(n)) for n in range(300)])
    assert int(repo.git("count-objects").split()[0]) == before
    assert repo.git("rev-list", "--count", NOTES) == "1"
    assert repo.bodies() == [str(n) for n in range(300)]


def test_a_failed_shared_write_takes_its_private_half_back(repo, fails):
    repo.write(".git/hooks/reference-transaction", '#!/bin/sh\n[ "$1" != prepared ]\n')
    (repo.path / ".git/hooks/reference-transaction").chmod(0o755)
    with fails("git_failed"):
        repo.api.comment_batch([NewComment(body="private", draft=True), NewComment(body="shared")])
    assert repo.bodies() == []


@pytest.mark.parametrize("damage", ["deleted", "garbage", "truncated", "folder", "emptied"])
def test_a_damaged_index_gives_the_same_answers(repo, damage):
    repo.api.comment_batch([NewComment(path="README.md", body=str(n)) for n in range(200)])
    repo.api.comment(body="private", draft=True)
    expected = repo.api.threads(), repo.api.reviews()
    index = repo.path / ".git/review/index.sqlite"
    data = index.read_bytes()
    index.unlink()
    if damage == "folder":
        index.mkdir()
    elif damage != "deleted":
        half = len(data) // 2
        kept = {"garbage": b"x" * 5000, "truncated": data[:half]}
        index.write_bytes(kept.get(damage, data[:half] + bytes(len(data) - half)))
    assert (repo.api.threads(), repo.api.reviews()) == expected
    repo.api.comment(body="after")
    assert repo.bodies()[-1] == "after"


def test_reading_needs_no_write_access(repo, origin, bob, fails):
    repo.api.comment(body="from Ada")
    repo.api.push()
    bob.api.init()
    bob.git("fetch", "--quiet")
    # Unlike a mode, a file in the folder's place stops root too.
    bob.write(".git/review", "")
    assert bob.bodies() == ["from Ada"]
    assert [review.open for review in bob.api.reviews()] == [1]
    with fails("cannot_lock"):
        bob.api.comment(body="no")


@pytest.mark.parametrize("mishap", ["deleted", "rewound", "rewound and written"])
def test_a_ref_that_lost_events_gets_them_back(repo, mishap):
    repo.api.comment(body="one")
    repo.api.comment(body="two")
    repo.git("update-ref", *(["-d", NOTES] if mishap == "deleted" else [NOTES, f"{NOTES}~"]))
    if mishap == "rewound and written":
        repo.git("notes", "--ref", "review", "add", "-m", "Verified+1")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "--quiet", "--prune=now")
    assert repo.bodies() == ["one", "two"]
    assert repo.git("grep", "-c", "add_thread", NOTES).count("\n") == 1


def test_stock_git_may_refile_the_tree(repo):
    repo.api.comment_batch([NewComment(body=str(n)) for n in range(40)])
    repo.git("notes", "--ref", "review", "add", "-m", "Verified+1")
    repo.api.comment(body="40")
    assert repo.bodies() == [str(n) for n in range(41)]
    files = repo.git("ls-tree", "-r", "--name-only", NOTES).split()
    assert len({file.count("/") for file in files}) > 1
    assert len({file.replace("/", "") for file in files}) == len(files) == 43


def test_a_foreign_file_where_our_folder_would_go_stays(repo):
    tree = "".join(f"100644 blob {blob_id(b'x')}\t{n:02x}\n" for n in range(256))
    repo.git("hash-object", "-w", "--stdin", stdin="x")
    commit = repo.git("commit-tree", repo.git("mktree", stdin=tree), "-m", "Foreign")
    repo.git("update-ref", NOTES, commit)
    repo.api.comment(body="fits")
    assert repo.bodies() == ["fits"]
    assert repo.api.doctor().foreign == 256


def test_another_notes_ref_can_be_chosen(repo, origin, bob, fails):
    repo.api.comment(body="usual")
    for clone in (repo, bob):
        clone.git("config", "review.notesRef", "refs/notes/team")
    repo.api.comment(body="team")
    repo.api.push()
    bob.api.fetch()
    assert bob.bodies() == ["team"]
    assert origin.tip() is None
    repo.git("config", "review.notesRef", "refs/heads/main")
    with fails("bad_config"):
        repo.api.comment(body="never on a branch")


def test_a_shared_repository_stays_writable_for_the_group(tmp_path):
    repo = Repo.init(tmp_path / "group", "--shared=group").write("a.txt", "a\n")
    repo.api.comment("a.txt", lines=1, body="shared")
    repo.api.comment("a.txt", lines=1, body="private", draft=True)
    git_dir = repo.path / ".git"
    folders = [path for path in git_dir.rglob("*") if path.is_dir()]
    for path in [*folders, git_dir / "review/lock", git_dir / "review/index.sqlite"]:
        assert path.stat().st_mode & 0o020, path


def test_a_large_batch_that_git_refuses_is_not_in_the_index_either(repo, fails):
    repo.api.comment(body="Before.")
    items = [NewComment(body=f"Note {number}") for number in range(300)]
    hook = repo.write(".git/hooks/reference-transaction", "#!/bin/sh\nexit 1\n").path / ".git/hooks"
    (hook / "reference-transaction").chmod(0o755)
    with fails("git_failed"):
        repo.api.comment_batch(items)
    assert repo.bodies() == ["Before."]
    (hook / "reference-transaction").unlink()
    repo.api.comment_batch(items)
    written = repo.bodies()
    repo.git("gc", "--quiet")
    (repo.path / ".git/review/index.sqlite").unlink()
    assert repo.bodies() == written == ["Before.", *(item.body for item in items)]
