"""Large files that no thread is about cost no memory, and hide nothing."""

import os
import shutil
from unittest import mock

import pytest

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
