"""The view of a log, as the extension would write it."""

from collections.abc import Mapping
from typing import Any

from gitreview.formats.folder.lines import SUBJECTS, Log


def view_of(log: Log) -> dict[str, Any]:
    """Lines on which the extension would throw are passed over."""
    threads: dict[str, dict[str, Any]] = {}
    for line in log.plain:
        op = next((op for op in SUBJECTS if op == line.get("op")), None)
        if op is None or not isinstance(subject := line.get(SUBJECTS[op]), str):
            continue
        if op == "add_thread" and subject not in threads:
            place = _copied(line, file="file", range="range", snapshot="snapshot")
            state = {"status": "open", **_copied(line, createdAt="ts")}
            comments = [_comment(line, subject, 1)]
            threads[subject] = {"id": subject, **place, **state, "comments": comments}
        elif op == "edit_comment":
            for comment in threads.get(subject.rpartition(".c")[0], {}).get("comments", ()):
                if comment["id"] == subject:
                    comment |= _copied(line, body="body", editedAt="ts")
        elif op == "reply" and subject in threads:
            comments = threads[subject]["comments"]
            comments.append(_comment(line, subject, len(comments) + 1))
        elif op in ("resolve", "reopen") and subject in threads:
            threads[subject]["status"] = "resolved" if op == "resolve" else "open"
    created = log.plain[0].get("ts") or "" if log.plain else ""
    return {"version": 1, "name": log.stem, "createdAt": created, "threads": [*threads.values()]}


def _comment(line: Mapping[str, Any], thread: str, position: int) -> dict[str, Any]:
    fields = _copied(line, author="author", body="body", createdAt="ts")
    return {"id": f"{thread}.c{position}", **fields}


def _copied(line: Mapping[str, Any], **names: str) -> dict[str, Any]:
    return {name: line[key] for name, key in names.items() if key in line}
