"""Places in a merge request's diff, as GitLab spells them."""

import hashlib
from typing import Any

from msgspec.structs import asdict

from gitreview.forge import hunks
from gitreview.forge.gitlab import wire
from gitreview.forge.protocol import Position
from gitreview.forge.snapshot import Thread


def for_gitlab(at: Position, refs: wire.DiffRefs) -> dict[str, Any]:
    """Both paths are always given. An unchanged line takes both of its numbers."""
    file = at.file
    position = asdict(refs) | {"old_path": file.old_path or file.path, "new_path": file.path}
    rows = {row.number(at.side): row for row in hunks.rows(file.patch)}
    if at.lines is None or not all(line in rows for line in at.lines):
        return position | {"position_type": "file"}
    first, last = (rows[line] for line in at.lines)
    position |= {"position_type": "text", **_numbers(last)}
    if first != last:
        position["line_range"] = {"start": _end(file.path, first), "end": _end(file.path, last)}
    return position


def _numbers(row: hunks.Row) -> dict[str, int]:
    numbers = {"old_line": row.number("old"), "new_line": row.number("new")}
    return {name: number for name, number in numbers.items() if number is not None}


def _end(path: str, row: hunks.Row) -> dict[str, Any]:
    digest = hashlib.sha1(path.encode(), usedforsecurity=False).hexdigest()
    kind = "new" if row.sign == "+" else "old"
    return {"line_code": f"{digest}_{row.old}_{row.new}", "type": kind, **_numbers(row)}


def empty_thread(id: str, at: wire.Position | None) -> Thread:
    """With no position, it is on the whole merge request."""
    if at is None or not (path := at.new_path or at.old_path):
        return Thread(id=id, path="", comments=[])
    name = "old_line" if at.new_line is None and at.old_line else "new_line"
    ends = at.line_range or wire.LineRange()
    line, start, end = (getattr(each, name, None) for each in (at, ends.start, ends.end))
    return Thread(
        id=id,
        path=path,
        old_path=at.old_path,
        base=at.base_sha,
        is_on_file=line is None,
        side="old" if name == "old_line" else "new",
        # A push moves the line, and may leave the range as it was.
        original_start_line=line - (end - start) if line and start and end else line,
        original_line=line,
        comments=[],
    )


def lines_in(thread: Thread) -> int:
    start, end = thread.original_start_line, thread.original_line
    return max(1, end - start + 1) if start and end else 1
