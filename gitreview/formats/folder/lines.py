"""The lines of a log: reading anyone's, and writing our own."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from gitreview.formats.folder.layout import LOG, Folder
from gitreview.inputs import jsonfile, structs
from gitreview.inputs.structs import plain_key
from gitreview.inputs.text import NOT_TEXT, UNDECODABLE, decode, read_bytes
from gitreview.model import events, limits
from gitreview.model.ids import derived_id

Op = Literal["add_thread", "reply", "resolve", "reopen", "edit_comment"]
REVIEWER, AGENT = "reviewer", "agent"

# The field in which each operation names its thread.
SUBJECTS: dict[Op, str] = {
    "add_thread": "id",
    "reply": "thread",
    "resolve": "thread",
    "reopen": "thread",
    "edit_comment": "comment",
}
_SURROGATE = re.compile("[\ud800-\udfff]")
# Where one program's lines end and another's begin: `>>` in Windows PowerShell appends UTF-16.
_SEAM = re.compile(
    rb"(?<=[^\0]\n)(?=\xff\xfe|\xfe\xff|\{\0)|(?<=[}\r]\n)(?=\0\{)"
    rb'|(?<=\n\0|\0\n)(?=\{ *"[A-Za-z]{2})'
)
# One line, or the several of an event that `jq` has indented.
_ENTRY = re.compile(r"[ \t\ufeff]*\{[ \t\r]*(?:\n(?![ \t]*\{).*){1,40}\n?|.*\n?")
# How many places in a damaged line are tried as the start of an event.
_ATTEMPTS = 20


class Provenance(Struct, omit_defaults=True):
    """What a line that we wrote stands for. The extension ignores the field."""

    thread: events.Id
    clock: Annotated[int, Meta(ge=0, le=2**32)]
    by: events.Author
    comment: events.Id | None = None
    private: bool = False
    whole: bool = False
    """The thread is on the whole file, and the range only gives it a place."""
    check: str = ""
    """Tells our line from one that an agent modelled on it."""


class _Range(Struct, rename="camel"):
    start_line: events.LineNumber
    end_line: events.LineNumber | None = None


class _Text(Struct):
    body: str
    author: str = REVIEWER


class Line(Struct):
    number: int
    op: Op
    thread: str
    is_plain: bool
    """The extension reads it too."""
    is_sound: bool = True
    """An unsound line is not imported, but may still take up a comment's number."""
    position: int = 0
    """Of the comment that an edit names, from 1."""
    author: str = ""
    body: str = ""
    ts: str | None = None
    is_precise: bool = False
    """Its time has a fraction of a second, as the extension's has and an agent's has not."""
    file: str | None = None
    lines: tuple[int, int] | None = None
    snapshot: str | None = None
    event: str | None = None
    """The id of the event that we wrote it for."""
    ours: Provenance | None = None


class Log:
    def __init__(self, folder: Folder, stem: str) -> None:
        self.stem = stem
        self.label = folder.shown(stem + LOG)
        file = folder.file(stem + LOG)
        data = read_bytes(str(file)) if file.exists() else b""
        self.is_utf8 = _is_utf8(data)
        self.lines: list[Line] = []
        self.plain: list[dict[str, Any]] = []
        """The objects that the extension sees."""
        self._problems: set[tuple[int, str]] = set()
        number = 1
        for run in _SEAM.split(data):
            is_utf8 = _is_utf8(run)
            for entry in _ENTRY.findall(decode(run)):
                text = entry.strip(" \t\r\n\x1a\ufeff")
                if is_utf8 and (plain := _as_the_extension_reads(text)) is not None:
                    self.plain.append(plain)
                    self._read(number, plain, text, is_plain=True)
                elif text:
                    self._salvage(number, text)
                number += entry.count("\n")

    def skip(self, number: int, cause: str) -> None:
        self._problems.add((number, f"{cause}; skipped"))

    def note(self, number: int, text: str) -> None:
        self._problems.add((number, text))

    @property
    def warnings(self) -> list[str]:
        return [f"{self.label}, line {number}: {text}" for number, text in sorted(self._problems)]

    def _salvage(self, number: int, text: str) -> None:
        """The events that only we can read, such as one appended to a half-written line."""
        found = list(islice(jsonfile.scan(text), _ATTEMPTS))
        objects = [each for each in found if isinstance(each.value, dict)]
        if len(objects) < len(found) or len(found) == _ATTEMPTS:
            objects = [each for each in objects if "op" in map(plain_key, each.value)]
            cause = next((each.fault for each in found if each.fault), "it is not an object")
            cause = "in part, " * bool(objects) + cause.replace("the file", "the line")
            self.skip(number, NOT_TEXT if UNDECODABLE in text else cause)
        for at, raw, _ in objects:
            self._read(number + text.count("\n", 0, at), raw, text, is_plain=False)

    def _read(self, number: int, raw: Mapping[str, Any], text: str, is_plain: bool) -> None:
        if not (is_sound := UNDECODABLE not in text):
            self.skip(number, NOT_TEXT)
        fields = {plain_key(key): _without_surrogates(value) for key, value in raw.items()}
        op = next((op for op in SUBJECTS if structs.same_word(op, fields.get("op"))), None)
        if op is None:
            cause = f"'{fields['op']}' is no operation" if "op" in fields else "it has no `op`"
            return self.skip(number, cause[:200])
        subject = fields.get(SUBJECTS[op])
        if isinstance(subject, bool) or not isinstance(subject, str | int):
            return self.skip(number, f"it has no `{SUBJECTS[op]}`")
        is_plain = is_plain and raw.get("op") == op and isinstance(raw.get(SUBJECTS[op]), str)
        line = Line(number, op, str(subject), is_plain, is_sound)
        if op == "edit_comment":
            if (match := re.fullmatch(r"(.*)\.c([1-9][0-9]{0,8})", line.thread, re.DOTALL)) is None:
                return self.skip(number, "`comment` is not of the form THREAD.cN")
            line.thread, line.position = match[1], int(match[2])
        line.ts = events.read_timestamp(fields.get("ts"))
        line.is_precise = "." in str(fields.get("ts"))
        if op not in ("resolve", "reopen"):
            self._read_text(line, fields)
        if op == "add_thread":
            _read_place(line, fields)
        with suppress(msgspec.ValidationError, UnicodeError):
            ours = msgspec.convert(fields.get("gitreview"), Provenance, strict=False)
            msgspec.json.encode(ours)
            if ours.check == _check(op, str(subject), line.body, line.ts):
                line.ours, line.event = ours, str(fields.get("eventid"))
        self.lines.append(line)
        return None

    def _read_text(self, line: Line, fields: Mapping[str, Any]) -> None:
        try:
            text = structs.convert(fields, _Text)
            if len(text.body.encode()) > limits.BODY_BYTES:
                limit = limits.size_text(limits.BODY_BYTES)
                raise structs.WrongShape(f"its body is over the limit of {limit}")
        except structs.WrongShape as error:
            line.is_sound = False
            self.skip(line.number, str(error))
        else:
            line.body = tidy(text.body)
            line.author = text.author.strip()[: limits.NAME_CHARS] or REVIEWER
            if line.author.lower() in (REVIEWER, AGENT):
                line.author = line.author.lower()


def _is_utf8(data: bytes) -> bool:
    return json.detect_encoding(data).startswith("utf-8")


def _as_the_extension_reads(text: str) -> dict[str, Any] | None:
    """It takes one strict object a line. `int` refuses NaN and Infinity, as JavaScript does."""
    with suppress(ValueError, RecursionError):
        if "\n" not in text and isinstance(value := json.loads(text, parse_constant=int), dict):
            return value
    return None


def tidy(body: str) -> str:
    return re.sub(r"(?<!\r)\r++\n", "\n", body).rstrip().lstrip("\n")


def log_line(op: Op, subject: str, ts: str, event: str, ours: Provenance, **fields: Any) -> bytes:
    ours.clock = min(ours.clock, 2**32)
    ours.check = _check(op, subject, tidy(fields.get("body", "")), events.read_timestamp(ts))
    line = {"op": op, SUBJECTS[op]: subject, **fields, "ts": ts, "eventId": event}
    line["gitReview"] = msgspec.to_builtins(ours)
    text = json.dumps(line, ensure_ascii=False, separators=(",", ":"))
    # Some readers take these for the end of a line.
    return re.sub("[\x85\u2028\u2029]", lambda m: f"\\u{ord(m[0]):04x}", text).encode() + b"\n"


def _check(op: Op, subject: str, body: str, ts: str | None) -> str:
    return derived_id("c", op, subject, body, ts or "")[2:]


def _read_place(line: Line, fields: Mapping[str, Any]) -> None:
    file, snapshot = fields.get("file"), fields.get("snapshot")
    line.file = file if isinstance(file, str) and file.strip() else None
    if isinstance(snapshot, str):
        line.snapshot = re.sub(r"(?<!\r)\r++(?=\n|\Z)", "", snapshot.removeprefix("\ufeff"))
    with suppress(structs.WrongShape):
        span = structs.convert(fields.get("range"), _Range)
        ends = span.start_line, span.end_line or span.start_line
        line.lines = min(ends), max(ends)


def _without_surrogates(value: Any) -> Any:
    """JavaScript can write half of a surrogate pair, which UTF-8 cannot hold."""
    return _SURROGATE.sub("\ufffd", value) if isinstance(value, str) else value
