"""Read PATH, PATH:A or PATH:A-B, where the file's own name may look like that too."""

import os
import re
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from gitreview.model.errors import ReviewError
from gitreview.model.events import Side

if TYPE_CHECKING:
    from gitreview.service.service import Service

_LINES = re.compile(r"(.+):(-?\d{1,18})(?:-(\d{1,18}))?", re.DOTALL)
# A column may follow the line, as compilers and editors print it.
_LINE_AND_COLUMN = re.compile(r"(.+):(-?\d{1,18})():\d+", re.DOTALL)


class Location(NamedTuple):
    path: str
    lines: tuple[int, int] | None


def location(service: "Service", text: str, rev: str | None = None, side: Side = "new") -> Location:
    """The reading with the longest name that a file has: on disk, else in the version meant."""
    matches = filter(None, (_LINES.fullmatch(text), _LINE_AND_COLUMN.fullmatch(text)))
    readings = [Location(text, None)]
    readings += (Location(m[1], (int(m[2]), int(m[3] or m[2]))) for m in matches)
    if len(readings) == 1:
        return readings[0]
    on_disk = next((each for each in readings if os.path.lexists(each.path)), None)
    if on_disk and rev is None and side == "new":
        return on_disk
    return _in_version(service, readings, rev, side) or on_disk or readings[-1]


def _in_version(
    service: "Service", readings: list[Location], rev: str | None, side: Side
) -> Location | None:
    from gitreview.checkout.typed_paths import from_root
    from gitreview.workflow.core import active
    from gitreview.workflow.threads.commenting import files_to_comment_on

    # The command itself will say what is wrong with the revision or the path.
    with suppress(ReviewError), service.session.reading() as ctx:
        files = files_to_comment_on(ctx, active.active(ctx), rev, side)
        for each in readings:
            with suppress(ReviewError):
                if files.committed(from_root(ctx, each.path, files.commit)):
                    return each
    return None
