"""The real command, in a real terminal."""

import os
import shutil
import subprocess
import tempfile
import time

import pytest

from gitreview.tui.pasting import Parser

from sandbox import GUARDED


class Tmux:
    def __init__(self, socket):
        self._socket = socket

    def __call__(self, *args):
        command = ["tmux", "-u", "-f", os.devnull, "-S", self._socket, *args]
        return subprocess.run(command, capture_output=True, text=True, timeout=60).stdout

    def type(self, *keys):
        self("send-keys", *keys)

    def sees(self, text):
        deadline = time.monotonic() + 60
        while text not in (screen := self("capture-pane", "-p")):
            assert time.monotonic() < deadline, screen
            time.sleep(0.05)
        return screen


@pytest.fixture
def tmux(unavailable):
    if not shutil.which("tmux"):
        unavailable("tmux is not installed")
    # A socket's path must be short.
    with tempfile.TemporaryDirectory() as folder:
        server = Tmux(f"{folder}/socket")
        yield server
        server("kill-server")


def start(tmux, repo, *before):
    script = "git review ui; echo status $?; read line"
    size = ("-x", "80", "-y", "24")
    tmux(*before, "new-session", "-d", *size, "-c", str(repo.path), "sh", "-c", script)
    tmux.sees("def average")


def test_a_round_in_tmux(changed, tmux):
    os.environ["GIT_EDITOR"] = "sh -c 'echo editing; read word; echo $word >> $0'"
    start(tmux, changed)
    tmux.type("]", "j", "c", "Is zero", "C-j", "right?", "Enter")
    tmux.sees("Sent.")
    (thread,) = changed.api.threads().threads
    assert (thread.body, thread.code) == ("Is zero\nright?", GUARDED)

    changed.review("reply", thread.id, "--ask", "--agent", "claude", "-m", "Rather None?")
    tmux.sees("Rather None?")
    tmux.type("x")
    tmux.sees("✓ resolved")
    tmux.type("e")
    tmux.sees("editing")
    tmux.type("appended", "Enter")
    tmux.sees("+ appended")
    tmux.type("S", "Tab", "Enter")
    tmux.sees("you approved")
    tmux.type("O", "Left over", "C-q")
    tmux.sees("Quit with unsaved text?")
    tmux.type("y")
    assert "Left over" in tmux.sees("status 0")
    assert changed.api.check(require_approval=True).ok


def test_a_pasted_log_is_text_and_not_keys(changed, tmux):
    start(tmux, changed)
    tmux.type("O")
    tmux.sees("Comment on the whole review")
    tmux("set-buffer", "It says:\n\x1b[31mfailed\x1b[0m\nqy\x1b")
    tmux("paste-buffer", "-p")
    tmux.sees("qy")
    assert changed.bodies() == []
    tmux.type("Enter")
    tmux.sees("Sent.")
    assert changed.bodies() == ["It says:\n\\x1b[31mfailed\\x1b[0m\nqy\\x1b"]


@pytest.mark.parametrize("size", [1, 4, 100])
def test_a_paste_may_arrive_in_pieces(size):
    typed, parser = "j\x1b[200~a\x1b[20b\x1b\x1b[201~\x1b[A", Parser()
    found = [e for n in range(0, len(typed), size) for e in parser.feed(typed[n : n + size])]
    assert [getattr(e, "key", None) or e.text for e in found] == ["j", "a\\x1b[20b\\x1b", "up"]


@pytest.mark.parametrize(("colour", "ground"), [("#ffffff", "48;5;231"), ("#000000", "48;5;233")])
def test_the_theme_suits_the_terminal(changed, tmux, colour, ground):
    start(tmux, changed, "set-option", "-g", "window-style", f"bg={colour}", ";")
    assert ground in tmux("capture-pane", "-p", "-e")


def test_suspends_to_the_shell_and_comes_back(changed, tmux):
    tmux("new-session", "-d", "-c", str(changed.path), "bash", "--norc")
    tmux.type("git review ui", "Enter")
    tmux.sees("def average")
    tmux.type("C-z")
    tmux.sees("Stopped")
    tmux.type("fg", "Enter")
    tmux.sees("def average")
    tmux.type("?")
    tmux.sees("half a page")


def test_without_a_terminal_it_says_what_to_do(changed):
    done = changed.run("git", "review", "ui")
    assert (done.returncode, done.stdout) == (1, "")
    assert "needs a terminal" in done.stderr
    assert "git review diff" in done.stderr
