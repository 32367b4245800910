"""Keep the editor's view of every repository up to date."""

import asyncio
import logging
import os
from collections import defaultdict
from collections.abc import Coroutine, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.workspace import TextDocument

import gitreview
from gitreview.lsp import display, locations
from gitreview.lsp.boxes import Boxes
from gitreview.lsp.forms import Forms
from gitreview.lsp.locations import Location
from gitreview.lsp.project import Project, State
from gitreview.model import paths, views
from gitreview.model.errors import ReviewError
from gitreview.service.service import Service

_POLL_SECONDS = 0.1
_POLLS_PER_SURVEY = 20


class Server(LanguageServer):
    def __init__(self, review: str | None, agent: str, may_sign: bool) -> None:
        # Whole texts, as pygls would also count a form feed as a line's end in applying a change.
        super().__init__("gitreview", gitreview.__version__, types.TextDocumentSyncKind.Full)
        self.draws_threads = False
        """The editor has its own view of comments, so it gets data instead of diagnostics."""
        self.projects: dict[Path, Project] = {}
        self.opened: dict[str, Location | None] = {}
        self.never_saved: set[str] = set()
        """The open documents that have had no file yet, as opposed to having lost it."""
        self.strays: list[str] = []
        """Workspace folders that have no repository."""
        self.forms = Forms(self.complain)
        self.boxes = Boxes[views.Thread]()
        self.verdicts = Boxes[views.Submission]()
        self._warnings: list[str] = []
        """They come from other threads, and are shown from this one."""
        self._open = partial(
            Service.open, review=review, agent=agent, may_sign=may_sign, warn=self._warnings.append
        )
        self._folders: list[tuple[Path, Path]] = []
        self._shown: dict[Path, State] = {}
        self._published: dict[Path, dict[str, list[types.Diagnostic]]] = defaultdict(dict)
        self._tasks: set[asyncio.Task[None]] = set()

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        async def guarded() -> None:
            try:
                await work
            except Exception as error:
                logging.getLogger(__name__).exception("A background task failed")
                self.say(f"internal error: {error!r}", types.MessageType.Error)

        task = asyncio.create_task(guarded())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def poll(self) -> None:
        reading: dict[Path, asyncio.Task[None]] = {}
        for turn in count():
            if turn % _POLLS_PER_SURVEY == 0:
                self.survey()
            for root, project in self.projects.items():
                if (root not in reading or reading[root].done()) and project.is_due():
                    reading[root] = self.spawn(self._refresh(project))
            for form in self.forms.finished():
                self.spawn(self.forms.send(form))
            while self._warnings:
                self.say(self._warnings.pop(0))
            await asyncio.sleep(_POLL_SECONDS)

    def survey(self) -> None:
        """Find the repositories again: folders and documents come and go, as does `.git`."""
        workspace = self.workspace
        folders = [folder.uri for folder in workspace.folders.values()]
        found = {
            uri: locations.roots_of(uri) for uri in folders or filter(None, [workspace.root_uri])
        }
        spelt = filter(None, map(locations.native, found))
        self._folders = [(Path(os.path.realpath(folder)), folder) for folder in spelt]
        self.opened = {uri: locations.find(uri) for uri in self.opened}
        roots = [root for some in found.values() for root in some]
        roots += (at.root for at in self.opened.values() if at)

        before = list(self.projects), self.strays
        self.projects = {root: self.project(root) for root in roots}
        self.strays = [uri for uri, some in found.items() if not some]
        for root in self._shown.keys() - self.projects.keys():
            del self._shown[root]
            self._publish(root, {})
        if before != (list(self.projects), self.strays):
            self.announce()

    def project(self, root: Path) -> Project:
        return self.projects.get(root) or Project(root, self._open)

    async def current(self, project: Project) -> State:
        """The state, with every change that is known of taken in."""
        await asyncio.shield(self.spawn(self._refresh(project)))
        return project.state

    async def _refresh(self, project: Project) -> None:
        root = project.root
        if not await project.refresh(lambda: self.texts(root)) or root not in self.projects:
            return
        before, state = self._shown.get(root), project.state
        self._shown[root] = state
        if self.draws_threads:
            if state != before:
                self.announce()
            return
        if state.error and state.error != (before and before.error):
            self.complain(ReviewError(*state.error))
        self._publish(root, self._diagnostics(root, state))

    def announce(self) -> None:
        if self.draws_threads:
            self.protocol.notify("gitreview/changed", {})

    def _diagnostics(self, root: Path, state: State) -> dict[str, list[types.Diagnostic]]:
        by_file: dict[str, list[views.Thread]] = defaultdict(list)
        for thread in state.threads:
            if thread.file and paths.is_safe(thread.file):
                by_file[thread.file].append(thread)
        found, codec = {}, self.workspace.position_codec
        for path, threads in by_file.items():
            at = Location(root, path)
            texts = {d.uri: display.lines_of(d.source) for d in self.documents(at)}
            if not texts and (uri := self.uri_of(at)):
                texts[uri] = []
            for uri, lines in texts.items():
                found[uri] = [display.diagnostic(thread, lines, codec) for thread in threads]
        return found

    def _publish(self, root: Path, now: dict[str, list[types.Diagnostic]]) -> None:
        before, self._published[root] = self._published[root], now
        # Clearing comes first, as two URIs may be spellings of one file.
        for uri in (*(before.keys() - now.keys()), *now):
            # An editor shifts what it shows as the user types, so an open file is always told.
            if uri in self.opened or now.get(uri) != before.get(uri):
                params = types.PublishDiagnosticsParams(uri=uri, diagnostics=now.get(uri, []))
                self.text_document_publish_diagnostics(params)

    def documents(self, at: Location) -> Iterator[TextDocument]:
        """The open documents of a file. Links can give it several."""
        return (self.workspace.get_text_document(u) for u, its in self.opened.items() if its == at)

    def texts(self, root: Path, preferred: str | None = None) -> dict[str, str]:
        """A tab that outlives its file does not count, or threads would stay on it."""
        texts = {}
        for uri, at in sorted(self.opened.items(), key=lambda item: item[0] == preferred):
            if at and at.root == root and not at.stored:
                if is_there := os.path.lexists(at.file):
                    self.never_saved.discard(uri)
                if is_there or uri in self.never_saved:
                    texts[at.path] = self.workspace.get_text_document(uri).source
        return texts

    def uri_of(self, at: Location) -> str | None:
        """A file as the editor spells it. None if it is gone, or if a link leads elsewhere."""
        if document := next(self.documents(at), None):
            return document.uri
        if at.path and not paths.is_safe(at.path):
            return None
        file = at.file
        if os.path.realpath(file) != str(file) or not (os.path.isfile(file) or not at.path):
            return None
        for real, spelt in self._folders:
            if file.is_relative_to(real):
                return (spelt / file.relative_to(real)).as_uri()
        return file.as_uri()

    def say(self, text: str, level: types.MessageType = types.MessageType.Info) -> None:
        message = f"gitreview: {display.inert(text)}"
        self.window_show_message(types.ShowMessageParams(type=level, message=message))

    def complain(self, error: ReviewError) -> None:
        self.say(display.explanation(error), types.MessageType.Error)
