"""What a command says after writing to threads."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from gitreview.cli.render.layout import Places, indented, joined
from gitreview.cli.terminal import emit, paint
from gitreview.model.safety import safe
from gitreview.model.views import Purged, Thread

if TYPE_CHECKING:
    from gitreview.service.workspace import Workspace

_MOST_REPEATS = 100


def report(space: "Workspace", verb: str, thread: Thread) -> None:
    emit(thread, lambda: _receipt(Places(space.root), verb, thread))


def report_many(space: "Workspace", verb: str, threads: Sequence[Thread]) -> None:
    def text() -> list[str]:
        places = Places(space.root)
        lines = [line for thread in threads for line in _receipt(places, verb, thread)]
        return lines or [f"{verb} no threads."]

    emit({"threads": _with_repeats_abridged(threads)}, text)


def _with_repeats_abridged(threads: Sequence[Thread]) -> list[Thread]:
    """A batch gets a thread for each item, which for a thread named n times is n² comments."""
    places = defaultdict(list)
    for at, thread in enumerate(threads):
        places[thread.id].append(at)
    result = list(threads)
    for first, *between, _ in (each for each in places.values() if len(each) > _MOST_REPEATS):
        comments = threads[first].comments
        abridged = replace(threads[first], comments=comments[:1] + comments[1:][-1:])
        for at in between:
            result[at] = abridged
    return result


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
        None if thread.blocking else "nit",
        privacy and paint(privacy, "magenta"),
    )
    if thread.nearby:
        from gitreview.cli.render.threads import small_diff

        yield "  Its own lines have not changed. This has, beside them:"
        yield from indented(small_diff(thread.nearby.then, thread.nearby.now), "    ")
    elif thread.addressed_without_change:
        yield paint("  It is marked addressed, but its lines have not changed.", "red")


def purged(result: Purged) -> Iterator[str]:
    kind = "the stored copies of" if result.kind == "stored" else result.kind
    yield f"Purged {kind} {paint(result.id, 'yellow')}."
    if result.rewritten:
        yield f"The notes history on {safe(result.rewritten)} is replaced."
    for remote in map(safe, result.remotes):
        yield f"It was pushed: the notes history on {remote}, and our copy of it, still hold it."
        again = f"git review purge {result.id} --rewrite-remote {remote}"
        yield f"  {paint(f'git review push {remote}', 'cyan')} makes every clone drop it on fetch."
        yield f"  {paint(again, 'cyan')} also replaces that history."
    if result.cleaned:
        yield f"Its lines are also erased from the code quoted by {', '.join(result.cleaned)}."
    if result.still_quoted:
        yield paint(f"The same text is still in {', '.join(result.still_quoted)}.", "red")
        yield "  If it is the secret, purge each of those too."
    elif result.erased:
        yield "It is gone from this clone."
    elif not result.remotes:
        yield "Another ref, a kept pack or a borrowed object folder still holds it in this clone."
    if result.kind == "comment":
        yield f"The thread keeps the code that it quotes. Purge {result.thread} to erase that too."
    yield "A purge cannot undo:"
    if result.remotes or result.rewritten:
        yield "  - what others have fetched: each erases their copy by running this purge too"
        yield "  - what a server keeps until it collects garbage"
    else:
        yield "  - a push or a copy that this clone has no record of"
    if forge := result.on_forge:
        yield f"  - the text on {forge} and in its emails: delete it there, with its edit history"
        yield f"  - a copy that another clone pulled from {forge}: run this again after a fetch"
    yield "  - exported and hand-off files, backups, shell history and agents' transcripts"
    yield "If it was a secret and may have been seen, change it."
