"""The notes tree: which entries are events, where they go, and how two trees are united."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from gitreview.git.commits import start_commit, tree_changes, write_small_commit
from gitreview.git.objects import FILE_MODE, Objects, TreeEntry
from gitreview.git.process import Git
from gitreview.git.remote import is_partial
from gitreview.git.repository import Repository
from gitreview.model import limits, paths
from gitreview.model.errors import RepositoryError
from gitreview.model.events import Author, Event, Flaw, Purge, Statement, decode

# Commits that only combine events have no author of their own, and need no identity set up.
MERGER = Author("git review", "git-review@localhost")
MESSAGE = "Add review events"
_OBJECT_NAME = re.compile(rb"[0-9a-f]{40,64}")
# From so many events on, starting a git process to read them pays.
_MANY = 200
# Up to so many are written without starting one.
_FEW = 8

Reading = Event | Flaw | Literal["missing"]
Content = bytes | Literal["missing", "oversized"]


def reading_of(content: Content) -> Reading:
    return decode(content) if isinstance(content, bytes) else content


def is_event(entry: TreeEntry) -> bool:
    """An event is filed under its own blob id. Any other entry is another tool's."""
    return entry.mode.startswith("100") and entry.path.replace(b"/", b"") == entry.id.encode()


def note_name(entry: TreeEntry) -> bytes:
    """What makes two foreign entries the same note, at whatever fan-out."""
    flat = entry.path.replace(b"/", b"")
    return flat if _OBJECT_NAME.fullmatch(flat) else entry.path


class Delta(NamedTuple):
    """What one tree holds and another does not. An entry that only changed depth is in neither."""

    events: set[str]
    foreign: dict[bytes, TreeEntry]


class Notes:
    """Notes trees in one repository."""

    def __init__(self, git: Git, objects: Objects, owner: Repository) -> None:
        """`owner` is the repository whose settings apply."""
        self.git = git
        self.objects = objects
        self._owner = owner
        self._compared: dict[tuple[str | None, str | None], tuple[Delta, Delta]] = {}

    def compare(self, old: str | None, new: str | None) -> tuple[Delta, Delta]:
        """What only `old` holds, and what only `new` holds. The caller must change neither."""
        if (both := self._compared.get((old, new))) is None:
            both = self._compare(old, new)
            # A fetch asks the same thing three times: to unite, to index and to report.
            if sum(len(delta.events) + len(delta.foreign) for delta in both) < _MANY:
                self._compared = {(old, new): both}
        return both

    def _compare(self, old: str | None, new: str | None) -> tuple[Delta, Delta]:
        gone, came = Delta(set(), {}), Delta(set(), {})
        for pair in tree_changes(self.git, old, new):
            for delta, entry in zip((gone, came), pair, strict=True):
                if entry and is_event(entry):
                    delta.events.add(entry.id)
                elif entry:
                    delta.foreign[note_name(entry)] = entry
        if gone.events:
            # Stock git may file a note twice, so a path that went need not be an event that did.
            refiled = gone.events & came.events
            came.events.difference_update(refiled)
            gone.events.difference_update(refiled)
            gone.events.difference_update([id for id in gone.events if self.paths_of(new, id)])
        for name in gone.foreign.keys() & came.foreign.keys():
            if gone.foreign[name].id == came.foreign[name].id:
                del gone.foreign[name], came.foreign[name]
        return gone, came

    def events(self, commit: str) -> list[str]:
        """As `is_event` has it, but with no object made for each of a million entries."""
        found = []
        for record in self.git.records("ls-tree", "-r", "-z", "--full-tree", commit):
            head, _, path = record.partition(b"\t")
            if head.startswith(b"100") and (id := head[12:]) == path.replace(b"/", b""):
                found.append(id.decode())
        return found

    def count_foreign(self, commit: str | None) -> int:
        entries = (entry for _, entry in tree_changes(self.git, None, commit))
        return sum(not is_event(entry) for entry in entries if entry)

    def read(self, id: str) -> Reading:
        """Read an entry that nothing is known about, without loading an oversized one."""
        return reading_of(self._content(id))

    def _content(self, id: str) -> Content:
        size = self.objects.size(id)
        if size is None:
            return "missing"
        return "oversized" if size > limits.EVENT_BYTES else self.objects.blob(id) or b""

    def read_all(self, ids: Collection[str]) -> Iterator[tuple[str, Reading]]:
        return ((id, reading_of(content)) for id, content in self.contents(ids))

    def contents(self, ids: Collection[str]) -> Iterator[tuple[str, Content]]:
        """In the order given, except that the missing may come first."""
        if len(ids) < _MANY:
            yield from zip(ids, map(self._content, ids), strict=True)
            return
        from gitreview.git.bulk import read_blobs

        if is_partial(self._owner):
            # Git would fetch each absent one by itself.
            absent = {id for id in ids if not self.objects.has(id)}
            yield from ((id, "missing") for id in absent)
            ids = [id for id in ids if id not in absent]
        for id, data in read_blobs(self.git, ids, limits.EVENT_BYTES):
            if isinstance(data, bytes):
                yield id, data
            else:
                yield id, "missing" if data is None else "oversized"

    def purged_by(self, ids: Collection[str]) -> set[str]:
        """What the purge events among these name."""
        purges = (event for _, event in self.read_all(ids) if isinstance(event, Purge))
        return {id for purge in purges for id in purge.events}

    def purgeable(self, ids: Iterable[str]) -> set[str]:
        """A purge cannot be purged, or the outcome would depend on which arrived first.

        Nor can a statement, which holds no prose and may be a veto.
        """
        return {id for id in ids if not isinstance(self.read(id), Purge | Statement)}

    def paths_of(self, commit: str | None, id: str) -> list[bytes]:
        """Where a tree files an event, at any depth of fan-out."""
        found, folder, rest = [], b"", id.encode()
        tree = self.objects.tree_id(commit)
        while tree and len(rest) > 2:
            if self.objects.blob_at(tree, rest) == id:
                found.append(folder + rest)
            below = self.objects.entry(tree, rest[:2])
            tree = below[1] if below and below[0] == "tree" else None
            folder, rest = folder + rest[:2] + b"/", rest[2:]
        return found

    def start_adding(
        self, parent: str | None, events: Mapping[str, bytes], author: Author, message: str
    ) -> Callable[[], str]:
        """Commit new events, given by id. What is returned waits for the commit's id."""
        layout = _Layout(self.objects, parent)
        place = layout.place_new if len(events) >= _MANY else layout.place
        files = {path: events[id] for id in sorted(events) if (path := place(id))}
        is_small = len(files) <= _FEW and not self._owner.is_shared
        if made := is_small and write_small_commit(self.objects, parent, author, message, files):
            return lambda: made
        return start_commit(self.git, parent, author, message, files=files.items())

    def unite(
        self,
        parent: str,
        events: Iterable[str],
        message: str,
        *,
        foreign: Iterable[TreeEntry] = (),
        replaced: Iterable[TreeEntry] = (),
        purged: Collection[str] = (),
    ) -> str:
        """Commit stored entries on top of a parent. With no change, that is the parent itself."""
        purged = self.purgeable(purged)
        removed = [entry.path for entry in replaced]
        removed += (path for id in purged for path in self.paths_of(parent, id))
        layout = _Layout(self.objects, parent, removed)
        entries = [entry for entry in foreign if layout.claim(entry.path)]
        for id in sorted(events):
            if id not in purged and (path := layout.place(id)):
                entries.append(TreeEntry(path, FILE_MODE, id))
        if not entries and not removed:
            return parent
        return start_commit(self.git, parent, MERGER, message, entries=entries, removed=removed)()

    def flattened(self, tip: str, parent: str | None, purged: Collection[str]) -> str:
        """A tip's tree, less the purged events, as one commit on `parent` or with no history."""
        tree = self.objects.tree_id(self.unite(tip, (), MESSAGE, purged=purged))
        root = TreeEntry(b"", "040000", tree or "")
        return start_commit(self.git, parent, MERGER, MESSAGE, entries=[root])()


class _Layout:
    """Finds paths for new entries that displace nothing in a tree."""

    def __init__(self, objects: Objects, commit: str | None, removed: Iterable[bytes] = ()) -> None:
        self._objects = objects
        self._known: dict[bytes, tuple[str, str] | None] = dict.fromkeys(removed)
        tree = objects.tree_id(commit)
        self._known[b""] = ("tree", tree) if tree else None

    def _at(self, path: bytes) -> tuple[str, str] | None:
        if path not in self._known:
            folder, _, name = path.rpartition(b"/")
            above = self._at(folder)
            inside = above is not None and above[0] == "tree"
            self._known[path] = self._objects.entry(above[1], name) if above and inside else None
        return self._known[path]

    def _has_way(self, path: bytes) -> bool:
        while path := path.rpartition(b"/")[0]:
            if (found := self._at(path)) and found[0] != "tree":
                return False
        return True

    def _is_free(self, path: bytes) -> bool:
        return self._has_way(path) and self._at(path) is None

    def claim(self, path: bytes) -> bool:
        """Reserve a foreign entry's path, if git would take it and nothing is in the way."""
        usable = paths.is_safe(paths.from_bytes(path)) and self._is_free(path)
        if usable:
            self._known[path] = ("blob", "")
        return usable

    def place(self, id: str) -> bytes | None:
        """`ab/cd/rest`, or shallower where a foreign entry is in the way. None: already there."""
        return self._first(id, self._is_free)

    def place_new(self, id: str) -> bytes | None:
        """Reads no leaf, since no note can be on a blob that is only now made."""
        return self._first(id, self._has_way)

    def _first(self, id: str, fits: Callable[[bytes], bool]) -> bytes | None:
        name = id.encode()
        for path in (
            b"%s/%s/%s" % (name[:2], name[2:4], name[4:]),
            b"%s/%s" % (name[:2], name[2:]),
            name,
        ):
            if fits(path):
                return path
            if self._at(path) == ("blob", id):
                return None
        raise RepositoryError(
            "notes_clash",
            f"other notes take every place for event {id}",
            "Remove those notes with `git notes remove`, or set `review.notesRef` to another ref.",
        )
