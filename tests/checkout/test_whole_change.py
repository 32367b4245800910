"""`diff` never shows less than git does without saying so."""

import os
import shutil
from random import Random

import pytest

from gitreview.service import page
from gitreview.service.service import Service
from gitreview.workflow.rounds import file_diffs

from forked import obey_modes, succeed
from sandbox import AVERAGE, GUARDED, Repo

NAMES = ["a", "a/b", "a/b/c", "b.lock", "c.dat", "d.raw", "e f", "é", "g.txt", "h/i", ":j", "k.odd"]
ATTRIBUTES = "*.lock -diff\n*.dat binary\n*.raw diff\n*.odd diff=odd\n"
LETTERS = {"added": "A", "deleted": "D", "modified": "M", "renamed": "R"}


def remove(path):
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    elif os.path.lexists(path):
        path.unlink()


def mutate(repo, dice):
    for name in dice.sample(NAMES, 5):
        path, other = repo.path / name, repo.path / dice.choice(NAMES)
        source = other.read_bytes() if other.is_file() else b""
        verb = dice.choice(["text", "text", "edit", "move", "nul", "link", "mode", "drop", "empty"])
        if verb == "mode" and path.is_file():
            path.chmod(path.stat().st_mode ^ 0o111)
            continue
        for folder in reversed(path.relative_to(repo.path).parents[:-1]):
            if (repo.path / folder).is_symlink() or (repo.path / folder).is_file():
                remove(repo.path / folder)
        remove(other if verb == "move" else path)
        remove(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        ending = dice.choice([b"\n", b"\n", b"\r\n"])
        text = ending.join(b"line %d" % dice.randrange(30) for _ in range(dice.randrange(25)))
        contents = {"text": text, "nul": b"\0" + text, "empty": b""}
        contents |= dict.fromkeys(["edit", "move"], source + dice.choice([b"", b"\n", b"more\n"]))
        if verb == "link":
            path.symlink_to(f"nowhere{dice.randrange(2)}")
        elif verb in contents:
            path.write_bytes(contents[verb])


def as_git_has_it(repo):
    repo.git("add", "--all")
    names = iter(repo.git("diff", "--cached", "-z", "--name-status").split("\0")[:-1])
    sizes = iter(repo.git("diff", "--cached", "-z", "--numstat").split("\0")[:-1])
    for status in names:
        files = [next(names) for _ in range(1 + status.startswith("R"))]
        added, removed, name = next(sizes).split("\t")
        assert ([name] if name else [next(sizes), next(sizes)]) == files
        yield status[0].replace("T", "M"), files[0], files[-1], added, removed


def row(status, old, new, is_binary, *sizes):
    return LETTERS[status], old or new, new, *(["-", "-"] if is_binary else map(str, sizes))


@pytest.mark.parametrize("seed", range(3))
def test_the_diff_and_the_page_are_gits_on_random_trees(repo, seed):
    dice = Random(seed)
    repo.write(".git/info/attributes", ATTRIBUTES).git("config", "diff.odd.binary", "true")
    for _ in range(int(os.environ.get("TREES", 12))):
        mutate(repo, dice)
        printed = [
            row(f.status, f.old_file, f.file, f.binary, f.additions, f.deletions)
            for f in repo.api.diff().files
        ]
        paged = [
            row(f.status, f.old and f.old.path, f.path, f.form == "binary", *line_counts(f))
            for f in page.read(Service.open(repo.path)).files
        ]
        assert printed == paged == list(as_git_has_it(repo))
        repo.commit("Step", "--allow-empty")


def line_counts(file):
    return sum(len(edit.new) for edit in file.edits), sum(len(edit.old) for edit in file.edits)


def files(repo, *paths, **options):
    return [file.file for file in repo.api.diff(*paths, **options).files]


def lines(file):
    return [line.text for hunk in file.hunks for line in hunk.lines]


def test_a_link_that_becomes_a_file_shows_its_lines(repo):
    (repo.path / "config").symlink_to("README.md")
    repo.commit()
    (repo.path / "config").unlink()
    [file] = repo.write("config", "debug = true\n").api.diff().files
    assert (file.old_mode, lines(file)) == ("120000", ["README.md", "debug = true"])


def test_more_renames_than_any_limit(repo):
    for n in range(1200):
        repo.write(f"old/{n}", f"{n}\n")
    repo.commit()
    repo.git("mv", "old", "new")
    assert [file.status for file in repo.api.diff().files] == ["renamed"] * 1200


def test_a_file_that_left_the_chosen_folder_is_shown(repo):
    repo.git("mv", "lib/cart.py", "cart.py")
    assert files(repo, "lib") == ["cart.py"]


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_work_outside_a_sparse_cone(repo, index):
    repo.write("far/kept.txt", "kept\n").write("far/edited.txt", "old\n").commit()
    repo.git("sparse-checkout", "set", index, "lib")
    repo.write("far/edited.txt", "new\n").write("other/new.txt", "new\n")
    assert (files(repo), repo.api.diff().notes) == (["far/edited.txt", "other/new.txt"], [])


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_a_file_that_git_is_told_to_pass_over_is_named_and_not_quoted(repo, flag):
    repo.git("update-index", flag, "README.md", "lib/cart.py")
    diff = repo.write("README.md", "password\n").api.diff()
    [note] = diff.notes
    assert (diff.files, note.endswith(": README.md")) == ([], True)
    assert repo.api.diff("lib").notes == []


def test_a_staged_change_that_the_work_tree_undoes_is_named(repo):
    repo.replace("lib/cart.py", AVERAGE, GUARDED).git("add", ".")
    assert repo.api.diff().notes == []
    [note] = repo.replace("lib/cart.py", GUARDED, AVERAGE).api.diff().notes
    assert note.endswith(": lib/cart.py")


def test_what_git_cannot_add_is_named(repo):
    repo.git("init", "--quiet", "nested")
    repo.write("locked.txt", "x\n").write("vault/key", "x\n").write("README.md", "x\n")
    for name in ("locked.txt", "vault"):
        (repo.path / name).chmod(0)

    output = succeed(repo, "diff", "--stat", prepare=obey_modes).output
    (repo.path / "vault").chmod(0o700)
    assert all(name in output for name in ("nested", "locked.txt", "vault", "README.md"))


def test_text_that_is_not_shown_is_named(repo, monkeypatch):
    monkeypatch.setattr(file_diffs, "_LARGEST", 1024)
    repo.write("menu.txt", "café\n".encode("latin-1"))
    repo.write(".gitattributes", "*.py -diff\n").commit()
    repo.replace("lib/cart.py", AVERAGE, GUARDED)
    assert repo.write("log", "x\n" * 600).write("menu.txt", "café\n").api.diff().notes == [
        "Binary, according to git's attributes: lib/cart.py",
        "Taken as binary, being over 1 KiB: log",
        "Lines that read the same are in another encoding: menu.txt",
    ]


@pytest.fixture
def vendor(repo):
    """A submodule that its settings would hide, which has moved on by a commit."""
    repo.git("submodule", "add", repo.clone("library").path.as_uri(), "vendor")
    repo.git("config", "--file", ".gitmodules", "submodule.vendor.ignore", "all")
    repo.commit()
    inner = Repo(repo.path / "vendor").used_by("Ada")
    inner.write("new.txt", "x\n").commit()
    return inner


def test_a_submodule_is_listed_and_its_uncommitted_changes_are_named(repo, vendor):
    [file] = repo.api.diff().files
    assert lines(file) == [f"Subproject commit {vendor.tip(rev)}" for rev in ("HEAD~", "HEAD")]
    assert repo.api.diff().notes == []
    vendor.write("new.txt", "y\n")
    assert repo.api.diff().notes == ["Uncommitted changes inside a submodule are not shown: vendor"]


def test_a_submodule_takes_threads(repo, vendor, fails):
    whole = repo.api.comment("vendor/", body="Why this version?")
    line = repo.api.comment("vendor", lines=1, body="This one?", suggest="x")
    old = repo.api.comment("vendor", body="It was fine.", old=True)
    assert [(t.file, t.anchor, t.private) for t in (whole, line, old)] == [
        ("vendor", "exact", False)
    ] * 3
    with fails("not_a_file"):
        repo.api.apply(line.id)
    repo.commit()
    repo.git("submodule", "deinit", "--force", "vendor")
    assert (repo.api.show(whole.id).anchor, repo.api.show(whole.id).code_changed) == (
        "exact",
        False,
    )
    repo.git("update-index", "--cacheinfo", f"160000,{repo.tip('HEAD')},vendor")
    assert repo.api.show(whole.id).code_changed
    with fails("not_a_file"):
        repo.api.comment("lib", body="A folder.")
