"""Large files that no thread is about cost no memory, and hide nothing."""

import os
import shutil
from unittest import mock

import pytest

from gitreview.service import page
from gitreview.service.service import Service

import clutter
import timing
from clutter import MIB, READERS
from sandbox import AVERAGE, CART, sealed_environment, span
from soak import soak_except

SPARE_MB = 25


@pytest.fixture(scope="module")
def reviews(tmp_path_factory):
    """The same review twice: alone, and among large files whose line endings git may convert."""
    folder = tmp_path_factory.mktemp("clutter")
    with mock.patch.dict(os.environ, sealed_environment(folder / "home"), clear=True):
        pair = [clutter.review(folder / name, "* text=auto\n") for name in ("tidy", "cluttered")]
    clutter.add_large_files(pair[1], largest=80)
    yield pair
    shutil.rmtree(folder)


@pytest.mark.parametrize("name", soak_except(["list", "diff"], READERS))
def test_a_reading_command_takes_little_more_memory(reviews, name):
    for repo in reviews:
        clutter.forget_places(repo)
    tidy, cluttered = (timing.run(READERS[name], repo.path).megabytes for repo in reviews)
    assert cluttered < tidy + SPARE_MB


def test_code_is_followed_into_a_large_file(repo):
    thread = repo.api.comment("lib/cart.py", lines=(11, 12), body="Empty?")
    function = f"def average(items):\n{AVERAGE}\n"
    filler = "".join(f"constant_{n} = {n}\n" for n in range(10_000))
    repo.write("lib/cart.py", CART.replace(function, "")).write("lib/all.py", filler + function)
    assert span(repo.api.show(thread.id)) == ("lib/all.py", 10_001, 10_002, "moved")


def test_a_large_file_is_followed_when_it_is_renamed(repo):
    text = "".join(f"constant_{n} = {n}\n" for n in range(10_000))
    repo.write("old.py", text).commit()
    thread = repo.api.comment("old.py", lines=5, body="Why?")
    (repo.path / "old.py").unlink()
    repo.write("new.py", "import os\n" + text)
    assert span(repo.api.show(thread.id)) == ("new.py", 6, 6, "moved")


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_thread_on_a_whole_large_file_knows_whether_it_changed(repo, is_committed):
    repo.write("model.bin", bytes(9 * MIB))
    if is_committed:
        repo.commit()
    thread = repo.api.comment("model.bin", body="Too large.")
    assert not repo.api.show(thread.id).code_changed
    repo.write("model.bin", bytes(9 * MIB - 1) + b"x")
    assert repo.api.show(thread.id).code_changed


def rows(size):
    return (b"1," * 63 + b"2\n") * (size // 128)


def test_diff_names_a_large_new_file_and_shows_it_when_asked(repo):
    repo.write("data.csv", rows(2 * MIB)).write("photo.jpg", bytes(2 * MIB))
    diff = repo.api.diff()
    assert [(file.file, file.hunks) for file in diff.files] == [("data.csv", []), ("photo.jpg", [])]
    [note] = diff.notes
    assert note.endswith("`git review diff FILE` shows the lines: data.csv")
    asked = repo.api.diff("data.csv")
    assert ([file.additions for file in asked.files], asked.notes) == ([2 * MIB // 128], [])


def test_large_edited_files_share_an_allowance(repo):
    sizes = {"a.csv": 3 * MIB, "b.csv": 2 * MIB}
    for name, size in sizes.items():
        repo.write(name, rows(size))
    repo.commit()
    for name, size in sizes.items():
        repo.write(name, rows(size) + b"more\n")
    diff = repo.api.diff()
    assert [file.additions for file in diff.files] == [0, 1]
    assert [note.rpartition(": ")[2] for note in diff.notes] == ["a.csv"]


def test_a_page_has_a_large_file_once_it_is_opened(repo):
    service = Service.open(repo.write("data.csv", rows(2 * MIB)).path)
    first = page.read(service)
    second = page.read(service, opened=["data.csv"], earlier=first)
    assert [shown.files[0].form for shown in (first, second)] == ["large", "text"]


def test_large_files_are_reviewed_as_git_would_commit_them(repo):
    repo.write(".gitattributes", "* text=auto\n*.forced text\n*.id ident\n")
    repo.write("withdrawn.bin", b"\0").commit()
    repo.git("rm", "--cached", "withdrawn.bin")
    repo.write(".gitignore", "withdrawn.bin\n")
    starts = {
        "withdrawn.bin": b"\0",
        ":plain [1].csv": b"",
        "binary.bin": b"\0\r\n",
        "binary.forced": b"\0\r\n",
        "windows.csv": b"a\r\n",
        "a.id": b"$Id: 1 $\n",
    }
    for name, start in starts.items():
        repo.write(name, start + rows(8 * MIB + 128))
    (repo.path / "binary.bin").chmod(0o755)
    with mock.patch.dict(os.environ, GIT_LITERAL_PATHSPECS="1"):
        tree = page.read(Service.open(repo.path / "lib")).tree
    repo.git("-c", "core.compression=0", "add", "--all")
    assert tree == repo.git("write-tree")
