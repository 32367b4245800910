"""A stand-in for the CodeReview.json extension, which shares no code with the product."""

import json
from itertools import count

from gitreview.formats.folder import exporting, importing
from gitreview.formats.folder.layout import Folder
from gitreview.workflow.session import Session

from sandbox import AVERAGE

THREAD = "t_00k3x9a"


def fold(name, text):
    """Raises wherever the extension would, in folding or in anchoring."""
    events = []
    for line in text.split("\n"):
        try:
            events.append(json.loads(line))
        except ValueError:
            continue
    threads = {}
    for event in events:
        op = event["op"]
        if op == "add_thread" and event["id"] not in threads:
            assert 1 <= event["range"]["startLine"] <= event["range"]["endLine"]
            assert event["snapshot"].split("\n")
            assert event["file"].strip()
            threads[event["id"]] = {
                **{key: event[key] for key in ("id", "file", "range", "snapshot")},
                "status": "open",
                "createdAt": event["ts"],
                "comments": [],
            }
            say(threads[event["id"]], event)
        elif op == "edit_comment":
            owner = event["comment"][: event["comment"].rindex(".c")]
            for comment in threads[owner]["comments"] if owner in threads else []:
                if comment["id"] == event["comment"]:
                    comment.update(body=event["body"], editedAt=event["ts"])
        elif event.get("thread") in threads:
            if op == "reply":
                say(threads[event["thread"]], event)
            elif op in ("resolve", "reopen"):
                threads[event["thread"]]["status"] = {"resolve": "resolved", "reopen": "open"}[op]
    created = events[0]["ts"] if events else ""
    return {"version": 1, "name": name, "createdAt": created, "threads": list(threads.values())}


def say(thread, event):
    id = f"{thread['id']}.c{len(thread['comments']) + 1}"
    comment = {"id": id, "author": event["author"], "body": event["body"], "createdAt": event["ts"]}
    thread["comments"].append(comment)


class Extension:
    def __init__(self, repo, name="main", folder=".review"):
        self.repo, self.name = repo, name
        self.folder = repo.path / folder
        self.log = self.folder / f"{name}.log.jsonl"
        self._seconds = count()

    def write(self, data):
        self.folder.mkdir(parents=True, exist_ok=True)
        with self.log.open("ab") as log:
            log.write(data.encode() if isinstance(data, str) else data)
        return self

    def append(self, op, **fields):
        minute, second = divmod(next(self._seconds), 60)
        line = {"op": op, "ts": f"2026-06-15T10:{minute:02}:{second:02}.000Z", **fields}
        return self.write(json.dumps(line) + "\n")

    def add(self, body="Empty list?", id=THREAD, lines=(12, 12), **fields):
        span = {"startLine": lines[0], "endLine": lines[1]}
        usual = {"file": "lib/cart.py", "range": span, "snapshot": AVERAGE, "author": "reviewer"}
        return self.append("add_thread", id=id, body=body, **usual | fields)

    def reply(self, body, thread=THREAD, author="agent", **fields):
        return self.append("reply", thread=thread, author=author, body=body, **fields)

    def edit(self, position, body, thread=THREAD):
        return self.append("edit_comment", comment=f"{thread}.c{position}", body=body)

    def resolve(self, thread=THREAD, **fields):
        return self.append("resolve", thread=thread, **fields)

    def reopen(self, thread=THREAD):
        return self.append("reopen", thread=thread)

    def activate(self):
        (self.folder / "state.json").write_text(json.dumps({"active": self.name}))
        return self

    @property
    def ops(self):
        return [json.loads(line)["op"] for line in self.log.read_text().splitlines()]

    @property
    def threads(self):
        """What the view holds, which must be what the log folds to."""
        view = json.loads((self.folder / f"{self.name}.view.json").read_text())
        assert view == fold(self.name, self.log.read_bytes().decode(errors="replace"))
        return view["threads"]


def take_in(repo, path=None, review=None):
    with Session(repo.path).on(review).writing() as ctx:
        return importing.import_folder(ctx, path)


def give_out(repo, path=None, private=False, review=None):
    with Session(repo.path).on(review).reading() as ctx:
        return exporting.export_folder(ctx, Folder(ctx, path), private)


def talk(thread):
    """The status and texts of a thread of ours, or of a view's."""
    if isinstance(thread, dict):
        return thread["status"], [comment["body"] for comment in thread["comments"]]
    return thread.status, [comment.body for comment in thread.comments]


def assert_at_rest(repo):
    """Neither direction has anything to add."""

    def state():
        logs = {log: log.read_bytes() for log in repo.path.glob(".review/*.log.jsonl")}
        return repo.tip(), logs

    before = state()
    results = take_in(repo), give_out(repo), take_in(repo)
    assert [moved for result in results for moved in result.reviews if moved.total] == []
    assert state() == before
