"""Time `git review ui` on a diff of 500 files and 50,000 lines, in a pseudo-terminal."""

import fcntl
import os
import pty
import select
import statistics
import struct
import subprocess
import termios
import time
from contextlib import contextmanager

from gitreview import NewComment

from sandbox import Repo
from timing import F, Result

FILES, FUNCTIONS, THREADS = 500, 50, 50
ROWS, COLUMNS = 50, 140


def source(number, verb):
    return "".join(
        f"def handler_{number}_{n}(request):\n"
        f"    value = request.{verb}('field_{n}', {number})\n"
        f"    return render(value, limit={n})\n\n"
        for n in range(FUNCTIONS)
    )


def path_of(number):
    return f"src/part_{number // 25:02}/module_{number:03}.py"


def build(folder):
    """All uncommitted, which costs most: 25,000 lines removed and 25,000 added, with threads."""
    repo = Repo.init(folder / "wide")
    for n in range(FILES):
        repo.write(path_of(n), source(n, "get"))
    repo.commit()
    for n in range(FILES):
        repo.write(path_of(n), source(n, "pop"))
    places = range(0, FILES, FILES // THREADS)
    items = [NewComment(path=path_of(n), lines=(2, 2), body="Why `pop`?") for n in places]
    return repo, repo.api.comment_batch(items)[0]


class Terminal:
    def __init__(self, side):
        self._side = side

    def type(self, keys):
        os.write(self._side, keys)

    def wait_for(self, text):
        seen = b""
        while text not in seen:
            if not select.select([self._side], [], [], 60)[0]:
                raise TimeoutError(f"{text} was not drawn")
            seen += os.read(self._side, 1 << 16)

    def drain(self):
        while select.select([self._side], [], [], 0.03)[0]:
            os.read(self._side, 1 << 16)


@contextmanager
def running(repo):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
    env = {**os.environ, "TERM": "xterm-256color", "COLORTERM": "truecolor"}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen(["git-review", "ui"], cwd=repo.path, env=env, **streams) as process:
        try:
            yield Terminal(ours)
        finally:
            process.kill()
    os.close(ours)
    os.close(theirs)


def timed(work, *args):
    started = time.perf_counter()
    work(*args)
    return time.perf_counter() - started


def one_run(repo, thread, number):
    """F, and the seconds for opening, for a scroll step and for a reply."""
    f = timed(subprocess.check_call, F)
    started = time.perf_counter()
    with running(repo) as terminal:
        terminal.wait_for(b"handler_0_3")
        opening = time.perf_counter() - started
        terminal.drain()

        reply = repo.agent.reply(thread.id, f"Answer{number}").comments[-1]
        replied = timed(terminal.wait_for, reply.body.encode())
        repo.agent.delete(reply.id)
        time.sleep(1)

        def step(function):
            # Five rows bring one more function into sight, and redraw the whole pane.
            terminal.type(b"jjjjj")
            terminal.wait_for(b"handler_1_%d\x1b" % function)

        terminal.type(b"}")
        terminal.type(b"j" * (ROWS - 4))
        terminal.wait_for(b"handler_1_9\x1b")
        steps = []
        for function in range(10, FUNCTIONS - 1):
            terminal.drain()
            steps.append(timed(step, function))
    return f, opening, statistics.median(steps), replied


def measure(folder, runs):
    """Each row's result by its name. Call it in a sealed environment."""
    repo, thread = build(folder)
    results = [one_run(repo, thread, number) for number in range(runs + 1)][1:]
    f = statistics.median(result[0] for result in results)
    names = (
        "From starting `ui` to the first drawn diff",
        "Scrolling `ui` by five rows",
        "From a stored reply to its appearing in `ui`",
    )
    return {
        name: Result(statistics.median(result[column] / result[0] for result in results), None, f)
        for column, name in enumerate(names, 1)
    }
