"""Paths as people type them."""

import unicodedata

import pytest

from gitreview.checkout.typed_paths import from_git_bash

from sandbox import span

COMPOSED = "docs/é/café.md"
DECOMPOSED = unicodedata.normalize("NFD", COMPOSED)


@pytest.mark.parametrize(("tracked", "typed"), [(COMPOSED, DECOMPOSED), (DECOMPOSED, COMPOSED)])
def test_another_unicode_form(repo, tracked, typed):
    repo.write(tracked, "x\n")
    assert repo.api.comment(typed, lines=1, body="Untracked.").file == tracked
    repo.commit()
    assert repo.api.comment(typed, lines=1, body="Tracked.", rev="HEAD").file == tracked
    assert len(repo.api.threads(typed.rpartition("/")[0]).threads) == 2


def test_two_files_that_differ_in_form_stay_apart(repo):
    repo.write(COMPOSED, "x\n").commit()
    repo.write(DECOMPOSED, "y\n")
    assert repo.api.comment(DECOMPOSED, lines=1, body="?").snapshot == "y"


def test_another_case_where_git_ignores_case(repo, fails):
    with fails("unknown_file"):
        repo.api.comment("LIB/Cart.py", lines=1, body="?")
    repo.git("config", "core.ignorecase", "true")
    repo.write("lib/New.py", "x\n")
    assert repo.api.comment("LIB/Cart.py", lines=1, body="a").file == "lib/cart.py"
    assert repo.api.comment("Lib/new.py", lines=1, body="b").file == "lib/New.py"
    assert len(repo.api.threads("LIB").threads) == 2
    repo.git("mv", "README.md", "Readme.md")
    assert repo.api.comment("Readme.md", lines=1, body="c").file == "Readme.md"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("/c/src/a.py", "C:/src/a.py"), ("/cygdrive/d/a.py", "D:/a.py"), ("/code/a", "/code/a")],
)
def test_git_bash(typed, meant):
    assert from_git_bash(typed) == meant


def test_a_name_that_looks_like_a_line(repo):
    def comment(*where):
        return span(repo.api.show(repo.json("comment", *where, "-m", "?")["id"]))[:3]

    repo.write("c:12", "a\nb\n").commit()
    assert comment("c:12:2") == ("c:12", 2, 2)
    assert comment("lib/cart.py:12:2") == ("lib/cart.py", 12, 12)
    (repo.path / "c:12").unlink()
    assert comment("c:12:2", "--old") == ("c:12", 2, 2)
