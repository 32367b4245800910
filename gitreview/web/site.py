"""What the server holds between requests: the service, and the pages that it last read."""

import hashlib
import threading
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path

from gitreview.display.source import Source
from gitreview.model.comparison import WHOLE, Comparison
from gitreview.model.errors import NotFound, Refused
from gitreview.model.views import Thread
from gitreview.service import team
from gitreview.service.browser import files, moments, worktrees
from gitreview.service.browser.moments import Moment
from gitreview.service.browser.resuming import Versions
from gitreview.service.browser.watching import Changes
from gitreview.service.page import File, all_paths, note_shown
from gitreview.service.service import Service
from gitreview.web.addresses import View

_KEPT_READINGS = 6

warnings: ContextVar[list[str]] = ContextVar("warnings")
"""What the service has said in passing during this request."""


class Reading:
    """A moment of a review, sorted for drawing."""

    def __init__(
        self, view: View, home: Service, moment: Moment, earlier: "Reading | None"
    ) -> None:
        self.home = home
        """The service of the worktree in which it was read."""
        self.page, self.status, self.standing = moment
        self.view = view._replace(review=self.page.review if self.status.review else self.page.name)
        known = earlier.sources if earlier else {}
        self.sources: dict[str, Source] = {}
        for file in sorted(self.page.files, key=_tree_order):
            is_known = file.path in known and known[file.path].file is file
            self.sources[file.path] = known[file.path] if is_known else Source(file)

    @cached_property
    def changed(self) -> list[Source]:
        return [source for source in self.sources.values() if source.file.is_changed]

    def is_of(self, review: str) -> bool:
        return review in (self.page.review, self.page.name)

    def note_unpushed(self, id: str) -> None:
        self.standing = self.standing._replace(unpushed=self.standing.unpushed | {id})

    @cached_property
    def threads(self) -> dict[str | None, list[Thread]]:
        """By the file that shows them, in the order of their lines."""
        renamed = {file.old.path: file.path for file in self.page.files if file.old}
        found: dict[str | None, list[Thread]] = {}
        for thread in sorted(self.page.threads, key=lambda t: t.range.end_line if t.range else 0):
            path = renamed.get(thread.file or "") if thread.side == "old" else None
            path = path or thread.file
            found.setdefault(path if path in self.sources else None, []).append(thread)
        return found

    def source(self, path: str) -> Source:
        if path not in self.sources:
            raise NotFound("unknown_file", f"there is no file '{path}' here", "Choose another.")
        return self.sources[path]

    def thread(self, id: str) -> Thread:
        if thread := next((each for each in self.page.threads if each.id == id), None):
            return thread
        raise NotFound("unknown_thread", "that thread is gone", "It may have been deleted.")


class Site:
    def __init__(self, folder: Path | None, review: str | None, agent: str | None) -> None:
        self.agent = Service.open(folder, agent=agent).caller.agent
        """The agent that started the server. It is still a person who types in the browser."""
        persons = Service.open(folder, agent="", may_sign=self.agent is None)
        self.service = team.unattended(persons, _warn)
        self.name = (self.service.root or self.service.git_dir).name
        self.id = hashlib.sha256(bytes(self.service.git_dir)).hexdigest()[:12]
        self.landing = "/"
        self.lock = threading.RLock()
        """Held while reading and drawing, as pages and their lexers are shared."""
        self.versions = Versions()
        self.changes = Changes(self.service)
        self._review = review
        self._readings: dict[View, Reading] = {}
        self._looked_at: set[str] = set()
        self._named: tuple[str, ...] = ()

    def begin_with(self, wanted: Comparison) -> None:
        """Lead the printed address to these changes, or to the inbox if there are none."""
        moment = moments.read(self.service.on(self._review), wanted, (), None)
        reading = Reading(View("", wanted), self.service, moment, None)
        self._keep(reading.view, reading)
        view, self._named = reading.view, wanted.paths
        for path in wanted.paths:
            if path not in reading.sources and files.is_plain(self.service, path):
                view = view.opening(path)
        if reading.sources or reading.page.threads or self._review or wanted != WHOLE:
            self.landing = view.changes()

    def on(self, view: View) -> Service:
        """In the worktree that the browser was last shown."""
        shown = self._readings.get(view)
        home = shown.home if shown else worktrees.holding(self.service, view.review)
        return moments.pinned(home, view.review)

    def may_judge(self, view: View) -> bool:
        """Whoever started the server can send it anything, and a policy wants a person's word."""
        return self.agent is None or not moments.has_policy(self.on(view))

    def leave_to_the_person(self, what: str, command: str) -> Refused:
        message = f"{self.agent} started this server, so it {what}"
        return Refused("started_by_agent", message, f"The person runs `{command}` themselves.")

    def read(self, view: View) -> Reading:
        """As things are now."""
        with self.lock:
            home = worktrees.holding(self.service, view.review)
            self._readings = {
                key: each
                for key, each in self._readings.items()
                if each.home.root == home.root or not each.is_of(view.review)
            }
            same = [each for each in self._readings.values() if each.is_of(view.review)]
            earlier = self._readings.get(view) or next(reversed(same), None)
            if view.opened and earlier is None:
                earlier = self.read(view._replace(opened=()))
            opened = self._allowed(view, earlier) if view.opened and earlier else []
            page = earlier.page if earlier else None
            moment = moments.read(moments.pinned(home, view.review), view.comparison, opened, page)
            reading = Reading(view, home, moment, earlier)
            self._keep(view, reading)
            return reading

    def note_shown(self, view: View, tree: str) -> None:
        if (page := self.last(view).page).tree == tree:
            note_shown(self.on(view), page)
            self._looked_at |= {page.review, page.name}

    def begin_look(self, view: View) -> None:
        """Pages that are read from one another are one look, and this visit is another."""
        with self.lock:
            if view.review in self._looked_at:
                self._looked_at.remove(view.review)
                kept = self._readings.items()
                self._readings = {key: each for key, each in kept if not each.is_of(view.review)}

    def last(self, view: View) -> Reading:
        """As the browser was last shown it."""
        with self.lock:
            return self._readings.get(view) or self.read(view)

    def _allowed(self, view: View, earlier: Reading) -> list[str]:
        """An address opens no file that git ignores, unless the command named it."""
        known = {*earlier.sources, *self._named}
        if not known.issuperset(view.opened):
            known.update(all_paths(self.on(view), earlier.page))
        return [path for path in view.opened if path in known]

    def _keep(self, view: View, reading: Reading) -> None:
        new = dict.fromkeys((view, reading.view), reading)
        kept = [(key, each) for key, each in self._readings.items() if key not in new]
        self._readings = dict([*kept, *new.items()][-_KEPT_READINGS:])
        self.versions.note(reading.page)
        shown = (file for each in self._readings.values() for file in each.page.files)
        self.changes.opened = frozenset(file.path for file in shown if file.sensitive)
        self.changes.include(reading.home)


def _tree_order(file: File) -> list[tuple[bool, str]]:
    *folders, name = file.path.split("/")
    return [*((False, folder) for folder in folders), (True, name)]


def _warn(message: str) -> None:
    warnings.get([]).append(message)
