"""A thread whose lines are gone stays with its file."""

import pytest

from sandbox import AVERAGE, CART, GUARDED, span

WITHOUT = CART.replace(f"def average(items):\n{AVERAGE}\n\n\n", "")


@pytest.fixture
def thread(repo):
    return repo.api.comment("lib/cart.py", lines=12, body="Empty?")


@pytest.mark.parametrize("commits", [0, 1, 2])
def test_it_is_outdated_in_the_renamed_file(repo, thread, commits):
    repo.git("mv", "lib/cart.py", "lib/basket.py")
    if commits:
        repo.commit()
    repo.write("lib/basket.py", WITHOUT)
    if commits == 2:
        repo.commit()
    found = repo.api.show(thread.id)
    assert span(found) == ("lib/basket.py", 12, 12, "outdated")
    assert found.original.file == "lib/cart.py"
    assert [each.id for each in repo.api.blame("lib/basket.py")] == [thread.id]
    assert [each.id for each in repo.api.threads("lib/basket.py").threads] == [thread.id]


def test_so_it_is_after_a_fix_and_in_a_clone_that_never_had_that_version(repo, thread, bob):
    repo.write("lib/cart.py", "import math\n" + CART.replace(AVERAGE, GUARDED))
    repo.agent.address(thread.id)
    repo.api.push()
    bob.api.fetch()
    for clone in (repo, bob):
        clone.git("mv", "lib/cart.py", "lib/basket.py")
        clone.write("lib/basket.py", WITHOUT)
        assert span(clone.api.show(thread.id)) == ("lib/basket.py", 13, 13, "outdated")


def test_a_deleted_file_keeps_its_name(repo, thread):
    (repo.path / "lib/cart.py").unlink()
    repo.write("lib/other.py", "import os\n")
    assert span(repo.api.show(thread.id)) == ("lib/cart.py", 12, 12, "outdated")
