"""Read the files that `comment --batch` and `reply --batch` take."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any, TypeVar

import msgspec

from gitreview.model.errors import InvalidInput
from gitreview.model.events import Priority
from gitreview.model.requests import NewComment, NewReply
from gitreview.workflow.inputs import label, read_json_items


class _CommentItem(msgspec.Struct):
    body: str = ""
    path: str | None = None
    line: int | None = None
    end_line: int | None = None
    key: str | int | None = None
    priority: Priority = "MEDIUM"
    suggest: str | None = None
    draft: bool = False


Item = TypeVar("Item", _CommentItem, NewReply)

_SYNONYMS = {"file": "path", "startline": "line", "suggestion": "suggest"}
_SYNONYMS |= {"id": "thread", "threadid": "thread", "status": "outcome", "reply": "body"}
_HINTS = {
    _CommentItem: "Each item is {path, line, end_line?, body}. Nothing was written.",
    NewReply: "Each item is {thread, body, outcome?}. Nothing was written.",
}


def read_comments(source: str, draft: bool) -> list[NewComment]:
    comments = []
    for number, raw in enumerate(read_json_items(source), 1):
        with _item(source, number, _CommentItem):
            item, unknown = _convert(raw, _CommentItem)
            if unknown and item.path is None:
                raise ValueError(f"it has no `path`, and `{unknown[0]}` is not a field")
            if item.line is None and item.end_line is not None:
                raise ValueError("it has `end_line` but no `line`")
        end = item.line if item.end_line is None else item.end_line
        comments.append(
            NewComment(
                body=item.body,
                path=item.path,
                lines=None if item.line is None or end is None else (item.line, end),
                key=None if item.key is None else str(item.key),
                priority=item.priority,
                suggest=item.suggest,
                draft=draft or item.draft,
            )
        )
    return comments


def read_replies(source: str, draft: bool) -> list[NewReply]:
    replies = []
    for number, raw in enumerate(read_json_items(source), 1):
        with _item(source, number, NewReply):
            item = _convert(raw, NewReply)[0]
        replies.append(msgspec.structs.replace(item, draft=draft or item.draft))
    return replies


@contextmanager
def _item(source: str, number: int, kind: type[Item]) -> Iterator[None]:
    try:
        yield
    except (ValueError, msgspec.ValidationError) as error:
        cause = str(error).replace("`$.", "`").replace(" - at ", " in ")
        message = f"{label(source)}, item {number}: {cause}"
        raise InvalidInput("bad_batch", message, _HINTS[kind]) from error


def _convert(raw: Any, kind: type[Item]) -> tuple[Item, list[str]]:
    """Read an object whatever the case of its keys, with the keys that mean nothing to us."""
    if not isinstance(raw, dict):
        raise ValueError("it is not an object")
    names = {name.replace("_", ""): name for name in kind.__struct_fields__}
    synonyms = {word: name for word, name in _SYNONYMS.items() if name in names.values()}
    fields: dict[str, Any] = {}
    unknown = []
    for key, value in raw.items():
        word = re.sub(r"[\s_-]", "", key).lower()
        if (name := names.get(word) or synonyms.get(word)) is None:
            _refuse_near_miss(key, word, names)
            unknown.append(key)
        elif (value := _tidy(name, value)) is not None and fields.setdefault(name, value) != value:
            raise ValueError(f"it gives `{name}` twice")
    return msgspec.convert(fields, kind, strict=False), unknown


def _refuse_near_miss(key: str, word: str, names: Mapping[str, str]) -> None:
    """Extra keys are harmless, but ignoring a misspelt one would misplace the comment."""
    close = get_close_matches(word, names, n=1, cutoff=0.75)
    if not close and "line" in names and (word == "range" or "line" in word):
        close = ["line"]
    if close:
        raise ValueError(f"`{key}` is not a field; did you mean `{names[close[0]]}`?")


def _tidy(name: str, value: Any) -> Any:
    if not isinstance(value, str) or name in ("body", "suggest"):
        return value
    if name == "path":
        return value or None
    text = value.strip()
    if name == "outcome":
        text = re.sub(r"[\s-]+", "_", text.lower())
    return (text.upper() if name == "priority" else text) or None
