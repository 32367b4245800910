"""What a command says after writing to threads."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from gitreview.cli.render.words import Places, joined
from gitreview.cli.terminal import emit, paint
from gitreview.model.views import Thread

if TYPE_CHECKING:
    from gitreview import Workspace


def report(space: "Workspace", verb: str, thread: Thread) -> None:
    emit(thread, lambda: _receipt(Places(space.root), verb, thread))


def report_many(space: "Workspace", verb: str, threads: Sequence[Thread]) -> None:
    def text() -> list[str]:
        places = Places(space.root)
        lines = [line for thread in threads for line in _receipt(places, verb, thread)]
        return lines or [f"{verb} no threads."]

    emit({"threads": threads}, text)


def _receipt(places: Places, verb: str, thread: Thread) -> Iterator[str]:
    last = thread.comments[-1]
    privacy = None
    if last.draft:
        privacy = "private draft, until you submit"
    elif thread.private or last.private:
        privacy = "private: it stays in this clone"
    turn = f"waits on the {thread.waiting_on}" if thread.waiting_on and not last.draft else None
    yield joined(
        f"{verb} {paint(places.of(thread), 'cyan')}",
        paint(thread.id, "yellow"),
        turn,
        privacy and paint(privacy, "magenta"),
    )
    if thread.addressed_without_change:
        yield paint("  It is marked addressed, but its lines have not changed.", "red")
