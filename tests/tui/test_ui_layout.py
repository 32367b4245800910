"""Laws of the layout, and a walk through it at random."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from gitreview.display.differences import shown
from gitreview.display.pairing import aligned, changed_words, follow
from gitreview.display.syntax import Highlighter
from gitreview.git.trees import patches
from gitreview.tui import editor
from gitreview.tui.layout.palette import palette
from gitreview.tui.layout.prose import prose
from gitreview.tui.layout.text import code, pieces, plain

from ui_driver import numbered, reading

LINES = st.lists(st.sampled_from(["a = 1", "a = 2", "b(a)", "", "return b"]), max_size=12)
COLOURS = palette(True, True)


def data(lines):
    return "".join(f"{line}\n" for line in lines).encode()


@given(st.text("ab (\t語é\u0301\x1b👍\u200d", max_size=80), st.integers(4, 30))
def test_wrapping_loses_nothing_and_overflows_nothing(line, width):
    text = shown(line)
    spans = pieces(text, width)
    assert "".join(text[start:end] for start, end in spans) == text
    assert all(cell_len(plain(code(text, span, width, COLOURS, None))) <= width for span in spans)


@given(LINES, LINES)
def test_every_changed_line_is_paired_once_and_the_others_are_followed(old, new):
    edits = patches.line_edits(data(old), data(new))
    for edit in edits:
        left, right = zip(*aligned(edit, old, new), strict=True)
        assert (list(filter(None, left)), list(filter(None, right))) == tuple(map(list, edit))
    for number, line in enumerate(old, 1):
        if not any(number in edit.old for edit in edits):
            assert new[follow(edits, number) - 1] == line


def test_only_like_lines_get_changed_words():
    assert changed_words("total = price * 2", "total = cost * 2") == ([(8, 13)], [(8, 12)])
    assert changed_words("import os", "return total(items)") == ([], [])


def test_colour_knows_of_a_string_that_began_in_an_earlier_block():
    lines = ["x = 1"] * 590 + ["", 's = """', *["  if not code"] * 20, '"""', "if x: pass"]
    highlighter = Highlighter(lines, "python")
    assert {colour for *_, colour in highlighter.tints(605)} == {"yellow"}
    assert highlighter.tints(613)[0] == (0, 2, "purple")


@pytest.mark.parametrize(
    "body",
    [
        "> " * 40 + "needle",
        "- " * 5 + "needle",
        "needle " * 5000,
        "```nosuchlanguage\nneedle",
        "```python needle\nx\n```",
        '[a](b "needle")',
        "|a|\n|-|\n|1|needle|",
        "[`a` *needle*](b)",
        "<details>\n<summary>needle</summary>\n</details>",
    ],
)
def test_markdown_hides_nothing(body):
    lines = list(map(plain, prose(body, 40, COLOURS)))
    assert "needle" in "".join(lines)
    assert max(map(cell_len, lines)) <= 40


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("/usr/bin/nvim -u NONE", ["+7", "a.py"]),
        ('"C:\\Program Files\\VS Code\\code.cmd" --wait', ["--goto", "a.py:7"]),
        ("hx", ["a.py:7"]),
        ("notepad", ["a.py"]),
    ],
)
def test_each_editor_is_told_the_line_in_its_own_way(command, expected):
    assert editor.arguments(command, "a.py", 7) == expected


@pytest.mark.soak
async def test_no_order_of_keys_edits_and_sizes_loses_the_cursor(changed):
    chance = random.Random(1)
    changed.write("src/deep/er/long.py", numbered(90)).commit()
    for lines in (1, 40, (60, 70)):
        changed.api.comment("src/deep/er/long.py", lines=lines, body="Why?\n\n" * 4)
    keys = [*"jjjkkGg][}{mMwnNhlzZtT|fDv/a?r", "Enter", "Enter", "Tab", "Esc", "Ctrl-d", "PgUp"]
    async with reading(changed) as ui:
        app = ui.app
        for _ in range(8):
            lines = [line * chance.choice([1] * 20 + [0, 9]) for line in numbered(90).splitlines()]
            changed.write(chance.choice(["src/deep/er/long.py", "lib/cart.py"]), "\n".join(lines))
            await app.reload()
            await ui.pilot.resize_terminal(*chance.choice([(80, 24), (170, 50), (30, 8), (9, 3)]))
            for key in chance.choices(keys, k=50):
                app.press(key)
                assert app.doc.cursor in app.doc.window(), key
            await ui.press("escape", "escape")
            assert {strip.cell_length for strip in ui.strips} == {app.size.width}
