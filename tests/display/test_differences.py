"""Two versions of a line never read the same, in print or in the terminal UI."""

import asyncio
import unicodedata

import pytest

from gitreview.display.differences import drawn, told_apart

from forked import succeed
from ui_driver import reading

LONG = "word " * 600
CHANGES = {
    "long": (f"{LONG}allow\n", f"{LONG}deny\n"),
    "trailing": ("x = 1\n", "x = 1  \n"),
    "tab": ("\tx = 1\n", "    x = 1\n"),
    "blank": ("\n", "\t\n"),
    "ending": ("x = 1\n", "x = 1\r\n"),
    "return": ("x = 1", "x = 1\r"),
    "mark": ("x = 1\n", "\ufeffx = 1\n"),
    "unseen": ("admin\n", "ad\u200bmin\n"),
    "unbreakable": ("a b\n", "a\u00a0b\n"),
    "accent": ("caf\u00e9\n", "cafe\u0301\n"),
    "joiner": ("\u00e9a\n", "\u00e9\u200da\n"),
    "filler": ("a, b\n", "a,\u3164 b\n"),
    "spelt": ("a\\x1b\n", "a\x1b\n"),
}


def as_read(text):
    seen = (c for c in text.replace("\u00a0", " ") if unicodedata.category(c) != "Cf")
    return unicodedata.normalize("NFC", "".join(seen)).expandtabs(4).rstrip()


@pytest.fixture
def changed(repo):
    for name, (old, _) in CHANGES.items():
        repo.write(name, old)
    repo.commit()
    for name, (_, new) in CHANGES.items():
        repo.write(name, new)
    return repo


def test_in_print(changed):
    rows = succeed(changed, "diff").output.split("\n")
    removed, added = ([as_read(x[6:]) for x in rows if x[4:5] == sign] for sign in "-+")
    assert [old != new for old, new in zip(removed, added, strict=True)] == [True] * len(CHANGES)
    assert f"{LONG}deny" in added


def test_in_the_terminal_ui(changed):
    async def look():
        async with reading(changed, size=(110, 160)) as reader:
            await reader.sees("deny")
            return [line[reader.app.diff.region.x :] for line in reader.lines]

    rows = asyncio.run(look())
    removed, added = ([as_read(x[9:-1]) for x in rows if x[7:8] == sign] for sign in "-+")
    same = [old for old, new in zip(removed, added, strict=True) if old == new]
    assert (len(added), [text[:4] for text in same]) == (len(CHANGES), ["word"])
    assert any("allow" in row for row in rows)


@pytest.mark.parametrize("command", ["list", "show"])
def test_beside_what_a_threads_code_was(repo, command):
    thread = repo.write("rules", f"{LONG[:550]}allow\n").api.comment("rules", lines=1, body="?")
    repo.replace("rules", "allow", "deny")
    output = succeed(repo, command, *[thread.id] * (command == "show")).output
    assert ("word allow" in output, "word deny" in output) == (True, True)


def test_ordinary_text_is_left_as_it_is():
    assert told_apart(["  x = 1", "caf\u00e9"], ["    x = 1", "caf\u00e9"]) == {}
    for text in (
        "\U0001f469\u200d\U0001f4bb",
        "\u2764\ufe0f",
        "\u0645\u06cc\u200c\u0631\u0648\u0645",
    ):
        assert drawn(text) == text
