"""The addresses of screens, files and threads. People keep them, so they must stay valid."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

import msgspec

from gitreview.model.comparison import WHOLE, Comparison
from gitreview.model.errors import InvalidInput

Pairs = Iterable[tuple[str, object]]
_REPEATED = ("versions", "paths", "patterns")


class View(NamedTuple):
    """One way of looking at one review."""

    review: str
    """Its id, which outlasts a rename. One that has not begun has only a name."""
    comparison: Comparison = WHOLE
    opened: tuple[str, ...] = ()
    """Files that are shown although they are unchanged or large."""

    @classmethod
    def parse(cls, review: str, query: Iterable[tuple[str, str]]) -> "View":
        fields: dict[str, Any] = {}
        for name, value in (("review", review), *query):
            if "\0" in value:
                raise _unreadable("it holds a null character")
            is_list = name in (*_REPEATED, "open")
            fields[name] = [*fields.get(name, ()), value] if is_list else value
        try:
            comparison = msgspec.convert(fields, Comparison, strict=False)
        except msgspec.ValidationError as error:
            raise _unreadable(str(error)) from error
        return cls(review, comparison, tuple(sorted(set(fields.get("open", ())))))

    def overview(self) -> str:
        return joined(f"/reviews/{self.review}", self._pairs())

    def changes(self, **more: object) -> str:
        return joined(f"/changes/{self.review}", [*self._pairs(), *more.items()])

    def part(self, name: str, **more: object) -> str:
        return joined(f"/parts/{name}", [("review", self.review), *self._pairs(), *more.items()])

    def query(self) -> str:
        """What a request from the page says of where it comes from."""
        return urlencode([("review", self.review), *self._pairs()])

    def comparing(self, **fields: Any) -> "View":
        return self._replace(comparison=msgspec.structs.replace(self.comparison, **fields))

    def showing(self, **part: Any) -> "View":
        return self._replace(comparison=self.comparison.showing(**part))

    def opening(self, path: str) -> "View":
        return self._replace(opened=tuple(sorted({*self.opened, path})))

    def _pairs(self) -> Iterator[tuple[str, object]]:
        fields = msgspec.to_builtins(self.comparison) | {"open": self.opened}
        for name, value in fields.items():
            for each in value if isinstance(value, list | tuple) else [value]:
                yield name, int(each) if isinstance(each, bool) else each


def joined(path: str, query: Pairs) -> str:
    text = urlencode([pair for pair in query if pair[1] is not None], safe="/", errors="replace")
    return quote(path, errors="replace") + f"?{text}" * bool(text)


def of_thread(id: str) -> str:
    return joined(f"/threads/{id}", ())


def element_of(path: str) -> str:
    """The id of a file's section, whatever characters its name has."""
    return f"f-{hashlib.sha256(path.encode()).hexdigest()[:12]}"


def _unreadable(why: str) -> InvalidInput:
    return InvalidInput("bad_address", f"this address cannot be read: {why}", "Start at the inbox.")
