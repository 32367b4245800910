import pytest

from gitreview.display.cells import clipped, width, without_tabs


@pytest.mark.parametrize(
    ("line", "drawn"),
    [
        ("a\tb", "a   b"),
        ("買\tb", "買  b"),
        ("買い\t物\tb", "買い    物  b"),
        ("e\u0301\tb", "e\u0301   b"),
    ],
)
def test_a_tab_reaches_the_next_stop(line, drawn):
    assert without_tabs(line) == drawn


def test_wide_text_is_clipped_by_cells():
    assert clipped("買い物かご", 9) == "買い物..."


def test_columns_line_up(repo):
    repo.write("f.txt", "買\tx\n").api.comment("f.txt", lines=1, body="物\ty")
    assert "買  x" in (listed := repo.review("list"))
    assert "物  y" in listed
    repo.review("start", "買い物かご")
    rows = repo.run("git", "review", "reviews").stdout.splitlines()
    assert [width(row.partition("r_")[0]) for row in rows] == [14, 14]
