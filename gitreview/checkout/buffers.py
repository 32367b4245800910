"""Let use cases see the files as an editor has them, saved or not."""

import codecs
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from gitreview.anchor.types import Placement
from gitreview.checkout.capture import same_text
from gitreview.checkout.files import WorkFiles
from gitreview.checkout.placing import place
from gitreview.git.objects import blob_id
from gitreview.git.process import Git
from gitreview.git.worktree import WorkTree
from gitreview.model import views
from gitreview.model.requests import NewReply
from gitreview.model.text import is_binary
from gitreview.workflow.core import lookup
from gitreview.workflow.core.context import Context
from gitreview.workflow.threads import answering
from gitreview.workflow.threads.suggestions import anchors_of, edit_for


def overlay(ctx: Context, texts: Mapping[str, str]) -> None:
    """From here on, the work tree holds these texts. Their paths are from the root."""
    if ctx.repo.root and texts:
        ctx.tree = _BufferedTree(ctx.repo.git, ctx.repo.root, texts)


class _BufferedTree(WorkTree):
    def __init__(self, git: Git, root: Path, texts: Mapping[str, str]) -> None:
        super().__init__(git, root)
        self._unsaved: dict[str, bytes] = {}
        for path, text in texts.items():
            if self.locate(path) and (data := _if_unsaved(text, super().read(path))) is not None:
                self._unsaved[path] = data

    def read(self, path: str) -> bytes | None:
        return self._unsaved[path] if path in self._unsaved else super().read(path)

    def signature(self, path: str) -> tuple[int, int, int] | None:
        if (data := self._unsaved.get(path)) is None:
            return super().signature(path)
        return len(data), int(blob_id(data), 16), 0

    def dirty(self) -> set[str]:
        return super().dirty() | (self._unsaved.keys() - self.ignored(self._unsaved))

    def blob_ids(self, files: Sequence[str]) -> list[str]:
        """Git cannot hash unsaved text. Having no id, it counts as altered by any filter it has."""
        saved = [path for path in files if path not in self._unsaved]
        ids = dict(zip(saved, super().blob_ids(saved), strict=True))
        return [ids.get(path, "") for path in files]


def _if_unsaved(text: str, saved: bytes | None) -> bytes | None:
    """The bytes that saving would write, unless the file on disk can stand for the text."""
    data = text.encode(errors="replace")
    if saved is None:
        return data if text.strip() else None
    if is_binary(saved) or same_text(saved, data):
        return None
    mark = codecs.BOM_UTF8 if saved.startswith(codecs.BOM_UTF8) else b""
    return mark + data.removeprefix(mark)


class Change(NamedTuple):
    """What a thread's suggestion puts in place of lines `start` to `end`."""

    thread: str
    path: str
    start: int
    end: int
    lines: list[str]


def suggested_change(ctx: Context, id: str) -> Change:
    """What `apply` would do, for an editor to do in its buffer. It refuses what `apply` does."""
    # An unknown caller could not record the change, so is stopped before making it.
    _ = ctx.author
    files = WorkFiles(ctx, ctx.require_tree("Open a checkout."))
    thread = lookup.thread(ctx, id)
    path, edit = edit_for(ctx, thread, place(ctx, files, anchors_of(thread)), files)
    return Change(thread.id, path, edit.start, edit.end, edit.lines)


def record_change(ctx: Context, change: Change) -> views.Thread:
    """Mark the thread addressed, once the overlaid text has the change."""
    span = change.start, change.start + len(change.lines) - 1
    at = Placement("edited" if change.lines else "outdated", change.path, span)
    answer = NewReply(thread=change.thread, outcome="addressed")
    return answering.reply(ctx, [answer], {change.thread: at})[0]
