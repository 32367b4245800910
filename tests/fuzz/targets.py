"""What is fuzzed. Each target takes any bytes, and raises only at a fault of ours."""

import io
import json
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple
from unittest import mock

import msgspec

from gitreview.analytics import similarity
from gitreview.compat import handoff
from gitreview.compat.posting import Entry
from gitreview.forge import bots
from gitreview.formats.folder import conversations, lines
from gitreview.formats.sarif import locations, schema
from gitreview.guard.shell.flow import Shell
from gitreview.guard.shell.reading import parse
from gitreview.guard.shell.syntax import TooComplex
from gitreview.inputs import batches
from gitreview.model import events
from gitreview.model.errors import ReviewError
from gitreview.model.fold import fold

TESTS = Path(__file__).parents[1]
SAMPLES = Path(__file__).with_name("samples")
BOTS = ("coderabbit", "qodo", "copilot", "gemini", "bugbot", "codex", "greptile", "sourcery")


def read_events(data):
    """One event to a line. Those that start with a space are private."""
    entries = []
    for number, line in enumerate(data.split(b"\n")):
        if not isinstance(event := events.decode(line), str):
            entries.append(events.Entry(f"{number:040x}", event, line.startswith(b" ")))
            with suppress(ReviewError):
                assert not isinstance(events.decode(events.encode(event)), str)
    for review in sorted({entry.event.review for entry in entries})[:3]:
        assert fold(entries, review) == fold(entries[::-1] * 2, review)


def read_bot(source, text):
    [inline] = bots.parse_inline(source, text).findings
    parsed = bots.parse_body(source, text)
    assert all(short.found < short.stated for short in parsed.shortfalls)
    for finding in (inline, *parsed.findings):
        assert (finding.line or 0) <= (finding.end_line or 0)
        assert bots.priority(finding, finding.body) in ("HIGH", "MEDIUM", "LOW")
    msgspec.json.encode((inline, parsed))


def read_notice(text):
    bots.is_rate_limited(text)
    assert (bots.stated_wait(text) or 0) >= 0


class _Follower(Shell):
    """It starts no program, and knows no folder."""

    def is_folder(self, path):
        return False


def read_shell(data):
    with suppress(TooComplex):
        line = parse(data.decode(errors="surrogateescape"))
        _Follower("/nonexistent", {}, time.monotonic() + 1).run(line)


def read_handoff(source):
    document, _ = handoff.read(source)
    for item in handoff.entries(document, "human"):
        handoff.convert(item, "human", Entry)


def read_sarif(source):
    for run in schema.read_runs(source):
        for location in (each for result in run.results for each in result.locations):
            if place := location.physical_location:
                locations.address(run, place.artifact_location)
                locations.stated_lines(place.region, b"one\ntwo\n")


def read_log(source):
    file = mock.NonCallableMock(exists=lambda: True, __str__=lambda _: source)
    log = lines.Log(SimpleNamespace(shown=str, file=lambda _: file), "main")
    conversations.threads_in(log, "ada@example.com")


def from_stdin(reader):
    def read(data):
        stdin = SimpleNamespace(buffer=io.BytesIO(data))
        with mock.patch.object(sys, "stdin", stdin), suppress(ReviewError):
            reader("-")

    return read


def as_text(reader, *first):
    return lambda data: reader(*first, data.decode(errors="replace"))


def files(folder, pattern):
    return [file.read_bytes() for file in sorted(folder.glob(pattern))]


def shell_lines():
    rows = (TESTS / "guard/corpus/cases.jsonl").read_text(encoding="utf-8").splitlines()
    more = (TESTS / "guard/corpus/more.txt").read_text(encoding="utf-8").splitlines()
    found = [json.loads(row)["command"] for row in rows]
    found += [row.partition(" ")[2].replace("⏎", "\n") for row in more]
    return [line.encode() for line in found]


def event_logs():
    [log] = files(SAMPLES, "events.jsonl")
    rows = log.splitlines()
    return [log, *(b"\n".join(rows[at : at + 4]) for at in range(len(rows)))]


def bodies(name):
    return files(TESTS / "forge/bots/samples", f"{name}-*.md")


class Reader(NamedTuple):
    read: Callable[[bytes], object]
    samples: list[bytes]


TARGETS = {
    "events": {"events": Reader(read_events, event_logs())},
    "bots": {
        **{name: Reader(as_text(read_bot, name), bodies(name)) for name in BOTS},
        "notice": Reader(as_text(read_notice), bodies("coderabbit")),
    },
    "shell": {"shell": Reader(read_shell, shell_lines())},
    "inputs": {
        "comments": Reader(
            from_stdin(lambda source: batches.read_comments(source, False)),
            files(SAMPLES, "comments.json"),
        ),
        "replies": Reader(
            from_stdin(lambda source: batches.read_replies(source, False)),
            files(SAMPLES, "replies.jsonl"),
        ),
        "handoff": Reader(from_stdin(read_handoff), files(SAMPLES, "handoff.json")),
        "log": Reader(from_stdin(read_log), files(SAMPLES, "main.log.jsonl")),
        "sarif": Reader(from_stdin(read_sarif), files(SAMPLES, "report.sarif")),
        "words": Reader(as_text(similarity.words), bodies("gemini")),
    },
}
