"""A review beside large files that no thread is about, and the commands that read it."""

import json
import sys

from sandbox import AVERAGE, CART, Repo

MIB = 1 << 20
# It quotes the line of a thread that is outdated, so no search can dismiss it at once.
LOG_LINE = f"2026-06-15 10:00:00 ZeroDivisionError in average(items): {AVERAGE}\n".encode()
_PAGE = """
from gitreview.service import page, service
for file in page.read(service.Service.open(None)).files:
    file.form, file.edits
"""
_EDITOR = """
import os, pathlib, sys
sys.path.insert(0, sys.argv[1])
from lsp_client import Editor
editor = Editor(pathlib.Path.cwd())
uri = editor.open(pathlib.Path("lib/basket.py").resolve())
editor.until(lambda: editor.lines(uri))
editor.quit()
"""
_PAYLOAD = json.dumps({"session_id": "s", "prompt": "Go on."})
READERS = {
    **{
        command: ["git", "review", *command.split()]
        for command in (
            *("list", "status", "log", "diff", "diff --since-last", "blame lib/basket.py"),
            *("wait --agent claude --timeout 0", "export markdown", "export folder"),
        )
    },
    "show": ["sh", "-c", 'exec git review show "$(git config clutter.thread)"'],
    "next": ["git", "review", "next", "--agent", "claude"],
    "check": ["sh", "-c", "git review check --require-approval | grep -q 'has changed since'"],
    "the prompt hook": ["sh", "-c", f"echo '{_PAYLOAD}' | gitreview-hook prompt | grep -q Empty"],
    "the page of ui": [sys.executable, "-c", _PAGE],
    "lsp": [sys.executable, "-c", _EDITOR, __file__.removesuffix("clutter.py")],
}


def review(folder, attributes=""):
    """It is approved. Then its file is renamed and the thread's line deleted, to force a search."""
    repo = Repo.init(folder).write("lib/cart.py", CART).write(".gitattributes", attributes)
    repo.write("data/table.csv", "a,b\n").commit()
    thread = repo.api.comment("lib/cart.py", lines=12, body="Empty?")
    repo.api.comment("data/table.csv", body="Where is this from?")
    repo.api.submit("approve")
    repo.git("config", "clutter.thread", thread.id)
    (repo.path / "lib/cart.py").unlink()
    return repo.write("lib/basket.py", CART.replace(f"def average(items):\n{AVERAGE}\n", ""))


def fill(repo, name, piece, size):
    with (repo.path / name).open("wb") as file:
        for _ in range(size // MIB):
            file.write(piece * (MIB // len(piece)))


def add_large_files(repo, largest):
    """One binary file of that many MiB, and as much again in other shapes."""
    fill(repo, "dump.bin", b"\0\r\n", largest * MIB)
    fill(repo, "data/table.csv", b"1,2\n", largest // 4 * MIB)
    fill(repo, "bundle.min.js", b"items;", largest // 4 * MIB)
    for number in range(largest // 8):
        fill(repo, f"run-{number}.py", b"%d " % number + LOG_LINE, (2 + number % 5) * MIB)


def forget_places(repo):
    (repo.path / ".git/review/places.sqlite").unlink(missing_ok=True)
