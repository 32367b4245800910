"""`git review ui`: a review's changes and threads, full screen."""

import gc
import os
import sys
from concurrent.futures import ThreadPoolExecutor

from gitreview.model.comparison import Comparison
from gitreview.model.errors import InvalidInput
from gitreview.model.safety import safe
from gitreview.tui import background
from gitreview.tui.backend import Backend


def run(review: str | None, agent: str | None, wanted: Comparison) -> None:
    backend = Backend(None, review, agent, wanted)
    if not (sys.stdin.isatty() and sys.stdout.isatty() and sys.stderr.isatty()):
        raise _no_terminal("`git review ui` needs a terminal")
    if os.environ.get("TERM") == "dumb":
        raise _no_terminal("this terminal (TERM=dumb) cannot show a full screen")
    # Loading makes a great many objects and no garbage, and each collection would walk them all.
    gc.disable()
    # Git works, and the terminal answers, while Textual is imported.
    with background.asking() as answer, ThreadPoolExecutor(1) as pool:
        loading = pool.submit(backend.load, backend.service)
        from gitreview.tui.app import ReviewApp

        page = loading.result()
    gc.freeze()
    gc.enable()
    app = ReviewApp(backend, page, dark=answer.dark)
    try:
        app.run()
    finally:
        for line in app.parting_words():
            sys.stdout.write(f"{safe(line)}\n")
    if app.return_code:
        raise SystemExit(app.return_code)


def _no_terminal(message: str) -> InvalidInput:
    return InvalidInput(
        "no_terminal", message, "Run it in one, or print the same with `git review diff`."
    )
