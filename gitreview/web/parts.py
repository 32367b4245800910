"""What a page fetches as it is used."""

import posixpath
from collections.abc import Iterator
from itertools import islice

from msgspec import Struct
from starlette.responses import Response

from gitreview.display import words
from gitreview.display.source import Source
from gitreview.model.errors import NotFound
from gitreview.model.events import Side
from gitreview.model.safety import safe
from gitreview.model.views import Range
from gitreview.service import page
from gitreview.service.browser import files
from gitreview.web import replies
from gitreview.web.asking import Asked
from gitreview.web.drawing.sections import IMAGES, Choices, Section

_MOST_MATCHES = 2_000
_MOST_PATHS = 50
# Opened by itself, an SVG file would be a page of ours. So it is saved instead, and is inert.
_INERT = {
    "Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'",
    "Content-Disposition": "attachment",
}


class _Where(Struct):
    file: str
    side: Side = "new"
    first: int = 0
    last: int = 0


class _Text(Struct):
    q: str = ""


class _Thread(Struct):
    thread: str


def file(asked: Asked) -> Response:
    section = Section(asked.last, asked.query(_Where).file, asked.query(Choices))
    return replies.html(asked.request, "file.html", section=section)


def image(asked: Asked) -> Response:
    where = asked.query(_Where)
    if (kind := IMAGES.get(posixpath.splitext(where.file)[1].lower())) is None:
        raise NotFound("unknown_file", f"'{where.file}' is no image", "Open it in the changes.")
    data = files.raw(asked.service, asked.last.page, where.file, where.side)
    return Response(data, headers=_INERT, media_type=kind)


def past(asked: Asked) -> Response:
    where, reading = asked.query(_Where), asked.last
    path = reading.source(where.file).file.path
    lines = (where.first, where.last) if where.first else None
    found = files.past(asked.service, reading.page, path, lines)
    place = words.place(path, Range(*lines) if lines else None)
    return replies.html(asked.request, "past.html", found=found, place=place, reading=reading)


def then_and_now(asked: Asked) -> Response:
    thread = asked.last.thread(asked.query(_Thread).thread)
    if thread.original is None:
        raise NotFound("no_code", "this thread has no code of its own", "Choose another.")
    return replies.html(asked.request, "then_and_now.html", thread=thread)


def paths(asked: Asked) -> Response:
    """The files whose paths hold all of the words, the shortest first."""
    reading, wanted = asked.last, asked.query(_Text).q.casefold().split()
    known = page.all_paths(asked.service, reading.page)
    found = [path for path in known if all(word in path.casefold() for word in wanted)]
    found = sorted(found, key=len if wanted else str)[:_MOST_PATHS]
    links = [{"path": safe(path), "address": reading.view.changes(file=path)} for path in found]
    return replies.json(links)


def matches(asked: Asked) -> Response:
    """In paths, comments and the lines that the diff shows. Case counts if there is a capital."""
    reading, text = asked.last, asked.query(_Text).q
    fold = str.lower if text == text.lower() else str

    def in_lines(source: Source) -> Iterator[dict[str, object]]:
        for row in Section(reading, source.file.path, Choices()).rows():
            side: Side = "new" if row.new else "old"
            line = row.new or row.old
            if row.kind != "gap" and text in fold(source.on(side).lines[line - 1]):
                yield {"path": source.file.path, "side": side, "line": line}

    def found() -> Iterator[dict[str, object]]:
        for path in (None, *reading.sources):
            if path and text in fold(path):
                yield {"path": path}
            if path and text in fold((source := reading.sources[path]).searchable):
                yield from in_lines(source)
            for thread in reading.threads.get(path, ()):
                if any(text in fold(comment.body) for comment in thread.comments):
                    yield {"thread": thread.id}

    return replies.json(list(islice(found(), _MOST_MATCHES)) if text else [])
