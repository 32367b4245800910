"""Read the files that `comment --batch` and `reply --batch` take."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from functools import cache
from typing import Any, TypeVar

import msgspec

from gitreview.inputs import structs
from gitreview.inputs.batch_keys import Target, check_place, check_readers
from gitreview.inputs.jsonfile import JsonFile
from gitreview.inputs.structs import WrongShape, plain_key
from gitreview.model.errors import InvalidInput, ReviewError
from gitreview.model.events import Priority, Side
from gitreview.model.requests import NewComment, NewReply


class _CommentItem(msgspec.Struct):
    body: str = ""
    path: str | None = None
    line: int | None = None
    end_line: int | None = None
    key: str | None = None
    priority: Priority = "MEDIUM"
    suggest: str | None = None
    draft: bool = False
    nit: bool = False
    blocking: bool = True


T = TypeVar("T")
Item = TypeVar("Item", _CommentItem, NewReply)

_SYNONYMS = {"file": "path", "startline": "line", "suggestion": "suggest"}
_SYNONYMS |= {"id": "thread", "threadid": "thread", "status": "outcome", "reply": "body"}
_ROOM_PER_ITEM = 4096


class Batch(list[T]):
    """The items of a file, each made by `read`."""

    def __init__(self, file: JsonFile, read: Callable[[Any], T]) -> None:
        # When small objects use up the last of the memory, Python can spin for ever at the end of
        # a `with` block. One large request, whose pages are never touched, fails cleanly instead.
        bytes(_ROOM_PER_ITEM * sum(1 for _ in file.items()))
        self._parts = list(file.items())
        for number, part in enumerate(self._parts, 1):
            try:
                self.append(read(part.value))
            except WrongShape as error:
                message = f"{part.place(*error.steps)}, item {number}: {error}"
                raise InvalidInput(file.code, message, file.hint) from error

    @contextmanager
    def locating(self) -> Iterator[None]:
        """While the items are written, add the file and line to an error that names one."""
        try:
            yield
        except ReviewError as error:
            if (named := re.match(r"item (\d+): ", error.message)) is None:
                raise
            message = f"{self._parts[int(named[1]) - 1].place()}, {error.message}"
            raise type(error)(error.code, message, error.hint) from error


def read_comments(
    source: str, draft: bool, rev: str | None = None, side: Side = "new", nit: bool = False
) -> Batch[NewComment]:
    """`rev` and `side` are the command line's, which an item may repeat and not contradict."""

    def read(raw: Any) -> NewComment:
        item, others = _convert(raw, _CommentItem)
        target = Target(rev, side, item.line, item.end_line)
        unknown = [key for key in others if not check_place(key, raw[key], target)]
        if unknown and item.path is None:
            raise WrongShape(f"it has no `path`, and `{unknown[0]}` is not a field", unknown[0])
        if item.line is None and item.end_line is not None:
            raise WrongShape("it has `end_line` but no `line`", "end_line")
        end = item.line if item.end_line is None else item.end_line
        return NewComment(
            body=item.body,
            path=item.path,
            lines=None if item.line is None or end is None else (item.line, end),
            key=item.key,
            priority=item.priority,
            suggest=item.suggest,
            draft=draft or item.draft,
            nit=nit or item.nit or not item.blocking,
        )

    hint = "Each item is {path, line, end_line?, body}. Nothing was written."
    return Batch(JsonFile(source, "bad_batch", hint, "body|suggest(?:ion)?"), read)


def read_replies(source: str, draft: bool) -> Batch[NewReply]:
    def read(raw: Any) -> NewReply:
        item = _convert(raw, NewReply)[0]
        return msgspec.structs.replace(item, draft=draft or item.draft)

    hint = "Each item is {thread, body, outcome?}. Nothing was written."
    telltale = r"body|reply|outcome|resolve|ask|status(?=\W+(?:addressed|skipped|not))"
    return Batch(JsonFile(source, "bad_batch", hint, telltale), read)


@cache
def _names(fields: tuple[str, ...]) -> tuple[dict[str, str], dict[str, str]]:
    synonyms = {word: name for word, name in _SYNONYMS.items() if name in fields}
    return {plain_key(name): name for name in fields}, synonyms


def _convert(raw: Any, kind: type[Item]) -> tuple[Item, list[str]]:
    """Read an object under any of its fields' names, with the keys that mean nothing to us."""
    if not isinstance(raw, dict):
        raise WrongShape("it is not an object")
    names, synonyms = _names(kind.__struct_fields__)
    fields: dict[str, Any] = {}
    keys: dict[structs.Step, str] = {}
    unknown = []
    for key, value in raw.items():
        word = plain_key(key)
        if (name := names.get(word) or synonyms.get(word)) is None:
            if not check_readers(key, value):
                _refuse_near_miss(key, word, names)
                unknown.append(key)
        elif (value := _trimmed(name, value)) is not None:
            if name in fields and fields[name] != value:
                raise WrongShape(f"it gives `{name}` twice", key)
            fields[name], keys[name] = value, key
    try:
        return structs.convert(fields, kind), unknown
    except WrongShape as error:
        raise WrongShape(str(error), *(keys.get(step, step) for step in error.steps)) from error


def _refuse_near_miss(key: str, word: str, names: Mapping[str, str]) -> None:
    """Extra keys are harmless, but ignoring a misspelt one would misplace the comment."""
    # Other words are near these two, and to miss one misplaces nothing.
    close = get_close_matches(word, names.keys() - {"nit", "blocking"}, n=1, cutoff=0.75)
    if not close and "line" in names and (word == "range" or "line" in word):
        close = ["line"]
    if close:
        raise WrongShape(f"`{key}` is not a field; did you mean `{names[close[0]]}`?", key)


def _trimmed(name: str, value: Any) -> Any:
    if not isinstance(value, str) or name in ("body", "suggest"):
        return value
    return (value if name == "path" else value.strip()) or None
