"""The history's answers, for a terminal."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from gitreview.cli.render.layout import first_line, joined
from gitreview.cli.terminal import paint
from gitreview.display.cells import clipped, padded, width
from gitreview.display.words import at_most, count, duration, when
from gitreview.model.safety import safe

if TYPE_CHECKING:
    from gitreview.service.compat import Receipt
    from gitreview.service.history import Contents, Hit, Imported, Report, Uptake

_CELL = 60
_BAR = 20


def table(rows: Sequence[Mapping[str, object]]) -> Iterator[str]:
    if not rows:
        yield "(no results)"
        return
    cells = [list(map(_cell, rows[0])), *(list(map(_cell, row.values())) for row in rows)]
    widths = [max(map(width, column)) for column in zip(*cells, strict=True)]
    lines = (" | ".join(map(padded, row, widths)).rstrip() for row in cells)
    yield paint(next(lines), "bold")
    yield "-+-".join("-" * size for size in widths)
    yield from lines


def _cell(value: object) -> str:
    return clipped(safe(" ".join(str("" if value is None else value).split())), _CELL)


def hits(found: Sequence["Hit"]) -> Iterator[str]:
    if not found:
        yield "No thread has all of those words."
    for number, hit in enumerate(found):
        place = f"{hit.file}:{hit.line}" if hit.file and hit.line else hit.file
        yield from [""] * bool(number)
        yield joined(
            paint(str(hit.thread or hit.comment_id or ""), "yellow"),
            place and paint(place, "cyan"),
            safe(hit.review or f"{hit.repository}#{hit.pull}"),
            hit.author and safe(hit.author),
            safe(hit.status.replace("_", " ")),
            safe(when(hit.created_at)),
        )
        yield f"    {safe(hit.excerpt)}"


def report(result: "Report") -> Iterator[str]:
    overall, timing = result.overall, result.time_to_resolve
    if not overall.total:
        yield "The history has no findings yet."
        return
    yield (
        f"{count(overall.total, 'finding')}: {overall.addressed} addressed, {overall.dismissed} "
        f"dismissed, {overall.resolved} resolved with no outcome, {overall.pending} pending."
    )
    yield from _section("Acted on, by source", list(map(_uptake, result.sources)))
    yield from _section("Acted on, by reviewer", list(map(_uptake, result.reviewers)))
    if timing.median_seconds is not None and timing.p90_seconds is not None:
        yield from _section(
            f"Time to resolve: median {duration(timing.median_seconds)}, "
            f"nine in ten took {at_most(timing.p90_seconds)}",
            [(s.label, f"{_bar(s.findings / timing.findings)} {s.findings}") for s in timing.spans],
        )
    yield from _section(
        "Most discussed files",
        [
            (spot.file, f"{count(spot.comments, 'comment')} in {count(spot.findings, 'finding')}")
            for spot in result.files
        ],
    )
    if result.repeats:
        yield from ("", paint("Dismissed again and again", "bold"))
    for repeat in result.repeats:
        yield f"  {repeat.occurrences} times in {paint(repeat.file, 'cyan')}: {_cell(repeat.title)}"
        if repeat.reason:
            yield f"      {paint(_cell(first_line(repeat.reason)), 'dim')}"


def _uptake(row: "Uptake") -> tuple[str, str]:
    rest = f"{row.addressed} of {row.total}, {row.dismissed} dismissed"
    return row.name, f"{_bar(row.rate)} {row.rate:4.0%}  {rest}"


def _bar(share: float) -> str:
    filled = round(share * _BAR)
    return paint("█" * filled, "green") + paint("░" * (_BAR - filled), "dim")


def _section(heading: str, rows: Sequence[tuple[str, str]]) -> Iterator[str]:
    if rows:
        size = max(width(_cell(name)) for name, _ in rows)
        yield from ("", paint(heading, "bold"))
        yield from (f"  {padded(_cell(name), size)}  {rest}" for name, rest in rows)


def written(file: Path) -> Iterator[str]:
    yield f"Wrote {safe(str(file))}."


def contents(held: "Contents") -> Iterator[str]:
    yield f"{safe(held.path)} is up to date."
    yield (
        f"It has {count(held.findings, 'finding')}, from {count(held.threads, 'thread')} in "
        f"{count(held.reviews, 'review')} and {_passes(held.passes)}."
    )


def imported(result: "Imported") -> Iterator[str]:
    if not result.passes:
        yield f"Nothing to import. The notes have {_passes(result.already_imported)} from there."
        return
    verb = "Would import" if result.dry_run else "Imported"
    yield f"{verb} {_passes(result.passes)}:"
    for name, comments in result.repositories.items():
        yield f"  {safe(name)}: {count(comments, 'comment')}"
    if not result.dry_run:
        yield f"Share them with {paint('git review push', 'cyan')}"


def stored(receipt: "Receipt") -> Iterator[str]:
    pull = safe(f"{receipt.repository}#{receipt.pull}")
    yield f"Stored {count(receipt.comments, 'comment')} of {pull} in {safe(receipt.database)}"


def _passes(number: int) -> str:
    return f"{number or 'no'} stored pass{'es' * (number != 1)}"
