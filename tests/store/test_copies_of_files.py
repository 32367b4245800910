"""What threads and rounds copy into the private store, and `doctor --prune`."""

from random import Random

import pytest

from gitreview.store import copies

from sandbox import AVERAGE, GUARDED, NOTES, Repo, blob_id

NOISE = b"\0" + Random(1).randbytes(50_000)
LONG = "".join(f"line {n}\n" for n in range(2000))


@pytest.fixture
def feature(repo, monkeypatch):
    monkeypatch.setattr(copies, "LARGEST_COMMITTED", 10_000)
    monkeypatch.setattr(copies, "LARGEST_UNCOMMITTED", 60_000)
    monkeypatch.setattr(copies, "MOST_AT_ONCE", 120_000)
    repo.git("switch", "-c", "fix")
    repo.replace("lib/cart.py", AVERAGE, GUARDED).write("logo.png", NOISE).write("long.txt", LONG)
    repo.commit()
    return repo


def private(repo):
    return Repo(repo.path / ".git/review/private.git")


def copied(repo):
    """The files of the work tree that the private store has."""
    ids = private(repo).git("cat-file", "--batch-all-objects", "--batch-check")
    names = repo.git("ls-files", "--cached", "--others").split()
    return {name for name in names if blob_id((repo.path / name).read_bytes()) in ids}


def amend_and_collect(repo):
    repo.commit("Amended", "--amend")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "--quiet", "--prune=now")


@pytest.mark.parametrize("by", ["round", "threads"])
def test_only_what_git_could_lose_is_copied(feature, by):
    feature.write("new.png", NOISE + b"1").write("huge.txt", LONG * 4)
    if by == "round":
        feature.api.submit()
    for name in ("lib/cart.py", "logo.png", "long.txt", "new.png", "huge.txt") * (by == "threads"):
        feature.api.comment(name, body="Why?")
    assert copied(feature) == {"lib/cart.py", "new.png"}
    assert len(NOISE) < feature.api.doctor().copied_bytes < len(NOISE) + 2000


def test_one_round_copies_no_more_than_its_share(feature):
    for n in range(4):
        feature.write(f"{n}.png", NOISE + bytes(n + 1))
    feature.api.submit()
    assert copied(feature) == {"0.png", "1.png", "lib/cart.py"}


def test_a_version_that_is_gone_is_named_and_the_rest_still_compares(feature):
    feature.api.submit("approve")
    feature.replace("long.txt", "line 7\n", "seven\n").replace("lib/cart.py", "else 0", "else 1")
    amend_and_collect(feature)
    diff = feature.api.diff(since_last=True)
    assert [(f.file, f.additions) for f in diff.files] == [("lib/cart.py", 1), ("long.txt", 2000)]
    assert diff.notes == ["Compared with the base, as your last round's version is gone: long.txt"]
    assert not feature.api.check(require_approval=True).ok


def test_deleting_a_file_that_was_not_copied_ends_an_approval(feature):
    feature.api.submit("approve")
    feature.git("rm", "logo.png")
    amend_and_collect(feature)
    assert not feature.api.check(require_approval=True).ok


def test_an_approval_outlives_a_rebase_that_touches_a_file_too_long_to_copy(feature):
    feature.git("branch", "--force", "main")
    feature.replace("long.txt", "line 7\n", "seven\n").commit()
    feature.api.submit("approve")
    feature.git("switch", "main")
    feature.replace("long.txt", "line 99\n", "").commit()
    feature.git("rebase", "main", "fix")
    amend_and_collect(feature)
    assert feature.api.check(require_approval=True).ok
    diff = feature.api.diff(since_last=True)
    assert (diff.files, diff.notes) == ([], [])


@pytest.mark.parametrize("packed", [False, True])
def test_pruning_keeps_what_is_open_and_every_private_event(feature, packed):
    feature.api.start("done", private=True)
    feature.write("done.txt", "done\n").api.comment("done.txt", body="Old.")
    feature.api.resolve(feature.api.threads().threads[0].id)
    feature.api.close_review("done")
    feature.api.start("open")
    feature.write("open.txt", "open\n").api.comment("open.txt", body="Draft.", draft=True)
    feature.agent.submit(at="HEAD")
    # As the first release did for every changed file.
    private(feature).git("hash-object", "-w", str(feature.path / "logo.png"))
    if packed:
        private(feature).git("repack", "-adkq")
    events, before = private(feature).git("grep", "", NOTES), feature.api.doctor()
    after = feature.json("doctor", "--prune")
    assert copied(feature) == {"lib/cart.py", "open.txt"}
    assert after["prunedBytes"] > len(NOISE) > after["copiedBytes"] > 0
    assert after["privateEvents"] == before.private_events
    assert private(feature).git("grep", "", NOTES) == events
    private(feature).git("fsck", "--strict")
    assert feature.agent.diff(since_last=True, at="HEAD").files == []


def test_pruning_keeps_events_that_have_lost_their_ref(repo):
    repo.api.comment(body="Draft.", draft=True)
    private(repo).git("update-ref", "-d", NOTES)
    repo.api.doctor(prune=True)
    assert "Draft." in private(repo).every_object()


def test_looks_go_with_their_review_or_with_a_purge(repo):
    def kept():
        return b" ".join(file.read_bytes() for file in repo.path.glob(".git/**/look-*"))

    other = repo.worktree("other")
    for each, text in ((repo, "still open"), (other, "has ended")):
        thread = each.write("new.txt", text).api.comment(body="Read it.")
        each.api.diff()
    other.json("close")
    assert b"has ended" in kept()
    repo.api.doctor(prune=True)
    assert (b"still open" in kept(), b"has ended" in kept()) == (True, False)
    other.json("purge", thread.id, "--yes")
    assert kept() == b""
