"""Turn a tool's fix into a suggestion, where there is no doubt about what it does."""

import re
from collections.abc import Sequence
from itertools import accumulate

from gitreview.formats.sarif.schema import Region, Replacement

# Tools disagree on whether these take up one column or two, and some count bytes.
_WIDE = re.compile(r"[^\x00-\x7f]")


def replacement(
    replacements: Sequence[Replacement], lines: Sequence[str], span: tuple[int, int]
) -> str | None:
    """What the lines of `span` become. None if the fix reaches beyond them, or does not fit."""
    start, end = span
    own = lines[start - 1 : end]
    old = "".join(f"{line}\n" for line in own)
    offsets = [0, *accumulate(len(line) + 1 for line in own)]

    def offset(line: int, column: int | None) -> int | None:
        index = line - start
        if (index, column) == (len(own), 1):
            return len(old)
        if not 0 <= index < len(own):
            return None
        if column is None:
            return offsets[index] + len(own[index])
        is_clear = 1 <= column <= len(own[index]) + 1 and not _WIDE.search(own[index][: column - 1])
        return offsets[index] + column - 1 if is_clear else None

    def extent(region: Region) -> tuple[int | None, int | None]:
        first = region.start_line or 0
        last = region.end_line or first
        return offset(first, region.start_column or 1), offset(last, region.end_column)

    edits = []
    for each in replacements:
        begin, stop = extent(each.deleted_region)
        if begin is None or stop is None or stop < begin or each.inserted_content.binary:
            return None
        edits.append((begin, stop, (each.inserted_content.text or "").replace("\r\n", "\n")))
    new, position = "", 0
    for begin, stop, text in sorted(edits, key=lambda edit: edit[:2]):
        if begin < position:
            return None
        new, position = new + old[position:begin] + text, stop
    new += old[position:]
    # Without its last line end, the new text would join the line that follows.
    return new if new != old and (not new or new.endswith("\n")) else None
