"""The report as one page. It has no script and loads nothing, and its policy forbids both."""

import html
from collections.abc import Iterable, Sequence
from datetime import date
from typing import TYPE_CHECKING

from gitreview.display.words import at_most, count, duration
from gitreview.model.safety import safe

if TYPE_CHECKING:
    from gitreview.service.history import Report, Uptake

_PARTS = {
    "addressed": "Addressed",
    "dismissed": "Dismissed",
    "resolved": "Resolved with no outcome",
    "pending": "Pending",
}
_HEAD = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --page: #f6f7f9; --card: #fff; --ink: #1c2330; --soft: #5d6878;
  --rule: #e2e6ec; --addressed: #1a8a6a; --dismissed: #e08a1e; --resolved: #4a7fd6;
  --pending: #c3cad4 }
@media (prefers-color-scheme: dark) { :root { --page: #14171c; --card: #1d2229; --ink: #e6eaf0;
  --soft: #9aa5b4; --rule: #2f3742; --addressed: #35b48f; --pending: #4b5563 } }
body { font: 15px/1.45 system-ui, sans-serif; background: var(--page); color: var(--ink);
  max-width: 70rem; margin: 0 auto; padding: 1.5rem 1rem }
h1 { font-size: 1.6rem; margin: 0; overflow-wrap: anywhere } h2 { font-size: 1.05rem; margin: 0 }
main, header div { display: grid; gap: 1rem }
main { grid-template-columns: repeat(auto-fit, minmax(min(26rem, 100%), 1fr)); margin-top: 1rem }
header div { grid-template-columns: repeat(auto-fit, minmax(9rem, 1fr)) }
section, header p { background: var(--card); border: 1px solid var(--rule); border-radius: 8px;
  padding: 1rem; margin: 0; min-width: 0 }
header b { display: block; font-size: 1.7rem; color: var(--ink) }
header p, section p, small, thead { color: var(--soft) } section p { margin: .2rem 0 .7rem }
time { display: block; margin: .2rem 0 1rem; color: var(--soft) }
.wide { grid-column: 1 / -1 }
table { width: 100%; border-collapse: collapse; table-layout: fixed }
th, td { padding: .3rem .4rem; text-align: left; font-weight: normal; overflow-wrap: anywhere }
.chart th { width: 42%; padding-left: 0 }
.chart td:last-child { width: 7.5rem; text-align: right; font-variant-numeric: tabular-nums }
.list td { border-top: 1px solid var(--rule); vertical-align: top }
svg { display: block; width: 100%; height: 16px; border-radius: 3px; background: var(--page) }
i { display: inline-block; width: .7em; height: .7em; border-radius: 2px; margin-right: .3em }
p span { white-space: nowrap; margin-right: .7em; font-size: .85rem }
.addressed { fill: var(--addressed); background: var(--addressed) }
.dismissed { fill: var(--dismissed); background: var(--dismissed) }
.resolved { fill: var(--resolved); background: var(--resolved) }
.pending { fill: var(--pending); background: var(--pending) }
@media (max-width: 40rem) {
  .chart tr { display: grid; grid-template-columns: 1fr auto; column-gap: .6rem; padding: .3rem 0 }
  .chart th, .chart td, .chart td:last-child { width: auto; padding: .1rem 0 }
  .chart td:nth-child(2) { grid-area: 2 / 1 / 3 / 3 }
  .list thead { display: none } .list, .list tbody { display: block }
  .list tr { display: block; border-top: 1px solid var(--rule); padding: .5rem 0 }
  .list td { display: block; border: 0; padding: .1rem 0 }
  .list td::before { content: attr(data-label) ": "; color: var(--soft) } }
</style>
"""


def page(report: "Report", subject: str) -> str:
    overall, timing = report.overall, report.time_to_resolve
    median, today = timing.median_seconds, date.today()
    figures = {
        "findings": f"{overall.total:,}",
        "acted on": f"{overall.rate:.0%}",
        "dismissed": f"{overall.dismissed:,}",
        "median time to resolve": "unknown" if median is None else duration(median),
    }
    tiles = "".join(f"<p><b>{value}</b>{name}</p>" for name, value in figures.items())
    timed = count(timing.findings, "resolved thread").capitalize()
    if timing.p90_seconds is not None:
        timed += f". Nine in ten took {at_most(timing.p90_seconds)}"
    spans = [(span.label, span.findings) for span in timing.spans if timing.findings]
    sections = (
        _uptakes("Acted on, by source", report.sources),
        _uptakes("Acted on, by reviewer", report.reviewers),
        _amounts("Time to resolve", f"{timed}.", spans),
        _amounts(
            "Most discussed files",
            "Comments, replies included.",
            [(spot.file, spot.comments) for spot in report.files],
        ),
        _repeats(report),
    )
    return (
        f"{_HEAD}<title>Review history of {html.escape(safe(subject))}</title></head><body>\n"
        f"<header><h1>Review history of {_text(subject)}</h1>"
        f'<time datetime="{today}">As of {today}</time><div>{tiles}</div></header>\n'
        f"<main>\n{''.join(sections)}</main></body></html>\n"
    )


def _text(value: str) -> str:
    """A long path breaks after a slash or an underscore, and not within a word."""
    escaped = html.escape(safe(" ".join(value.split())))
    return f"<bdi>{escaped.replace('/', '/<wbr>').replace('_', '_<wbr>')}</bdi>"


def _section(title: str, note: str, kind: str, rows: Iterable[str]) -> str:
    body = "\n".join(rows)
    table = f'<table class="{kind}">\n{body}\n</table>' if body else "<small>None yet.</small>"
    opening = '<section class="wide">' if kind == "list" else "<section>"
    return f"{opening}<h2>{title}</h2><p>{note}</p>{table}</section>\n"


def _bar(name: str, parts: Iterable[tuple[str, int, str]], whole: int, figure: str) -> str:
    """Each part is a colour, an amount and its name."""
    shapes, start, names = "", 0.0, []
    for colour, amount, label in parts:
        share = 100 * amount / (whole or 1)
        shapes += (
            f'<rect class="{colour}" x="{start:.2f}%" width="{share:.2f}%" height="16">'
            f"<title>{label}</title></rect>"
        )
        start += share
        names.append(label)
    chart = f'<svg role="img" aria-label="{", ".join(names)}">{shapes}</svg>'
    return f'<tr><th scope="row">{_text(name)}</th><td>{chart}</td><td>{figure}</td></tr>'


def _uptakes(title: str, rows: Sequence["Uptake"]) -> str:
    def bar(row: "Uptake") -> str:
        amounts = {part: getattr(row, part) for part in _PARTS}
        parts = [(part, n, f"{_PARTS[part]}: {n}") for part, n in amounts.items() if n]
        figure = f"<b>{row.rate:.0%}</b> <small>of {row.total:,}</small>"
        return _bar(row.name, parts, row.total, figure)

    legend = " ".join(f'<span><i class="{part}"></i>{name}</span>' for part, name in _PARTS.items())
    return _section(title, legend, "chart", map(bar, rows))


def _amounts(title: str, note: str, rows: Sequence[tuple[str, int]]) -> str:
    most = max((amount for _, amount in rows), default=0)
    bars = (_bar(name, [("resolved", n, str(n))], most, f"{n:,}") for name, n in rows)
    return _section(title, note, "chart", bars)


def _repeats(report: "Report") -> str:
    head = (
        '<thead><tr><th style="width: 3.6rem">Times</th><th style="width: 26%">File</th>'
        "<th>Finding</th><th>Commonest reason</th></tr></thead>"
    )
    rows = [
        f'<tr><td data-label="Times"><b>{repeat.occurrences}</b></td>'
        f'<td data-label="File">{_text(repeat.file)}</td>'
        f'<td data-label="Finding">{_text(repeat.title)}</td>'
        f'<td data-label="Reason">{_text((repeat.reason or "none given")[:400])}</td></tr>'
        for repeat in report.repeats
    ]
    note = "Each is worth a rule in the reviewer's settings, or a comment in the code."
    return _section("Dismissed again and again", note, "list", [head, *rows] if rows else [])
