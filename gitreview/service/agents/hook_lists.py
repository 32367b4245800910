"""The `hooks` key of an agent's settings: for each event, a list of hooks or of groups of them."""

from collections.abc import Callable
from typing import Any

from gitreview.inputs.json_editing import EditableJson
from gitreview.inputs.structs import Step

Entry = dict[str, Any]
# Gemini CLI has kept these settings among the events.
_SWITCHES = ("enabled", "disabled", "notifications")


class HookLists:
    """`name_of` names a hook of ours, and gives None for any other."""

    def __init__(self, source: EditableJson, name_of: Callable[[Entry], str | None]) -> None:
        self._source, self._name_of = source, name_of
        if not _is_sound(self._events):
            raise ValueError('"hooks" does not map each event to a list of hooks')

    @property
    def _events(self) -> Any:
        events = self._source.document.get("hooks")
        if isinstance(events, dict):
            return {event: each for event, each in events.items() if event not in _SWITCHES}
        return {} if events is None else events

    def has(self, name: str) -> bool:
        return self._find(name) is not None

    def add(self, event: str, entry: Entry) -> None:
        self._source.put(["hooks", event, len(self._events.get(event, []))], entry)

    def replace(self, event: str, old: Entry, new: Entry) -> bool:
        is_there = old != new and old in (entries := self._events.get(event, []))
        if is_there:
            self._source.put(["hooks", event, entries.index(old)], new)
        return is_there

    def remove(self, name: str) -> None:
        while path := self._find(name):
            self._source.remove(path)

    def _find(self, name: str) -> list[Step] | None:
        """Where the hook is, or its group if it is alone there."""
        for event, entries in self._events.items():
            for n, entry in enumerate(entries):
                names = [self._name_of(hook) for hook in entry.get("hooks", [entry])]
                if name in names:
                    inside: list[Step] = ["hooks", names.index(name)] if len(names) > 1 else []
                    return ["hooks", event, n, *inside]
        return None


def _is_sound(events: object) -> bool:
    def are_objects(items: object) -> bool:
        return isinstance(items, list) and all(isinstance(item, dict) for item in items)

    return isinstance(events, dict) and all(
        are_objects(entries) and all(are_objects(entry.get("hooks", [])) for entry in entries)
        for entries in events.values()
    )
