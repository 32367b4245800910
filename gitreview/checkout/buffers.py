"""Let use cases see the files as an editor has them, saved or not."""

import codecs
import hashlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from gitreview.anchor.tracker import Tracker
from gitreview.anchor.types import Mark
from gitreview.checkout.capture import check_range
from gitreview.checkout.files import Checkout
from gitreview.git.process import Git
from gitreview.git.worktree import WorkTree
from gitreview.model.text import excerpt, is_binary, same_text, split_lines


def overlay(checkout: Checkout, texts: Mapping[str, str]) -> None:
    """From here on, the work tree holds these texts. Their paths are from the root."""
    if checkout.repo.root and texts:
        checkout.tree = _BufferedTree(checkout.repo.git, checkout.repo.root, texts)


def follow(path: str, then: str, now: str, lines: tuple[int, int]) -> tuple[int, int] | None:
    """Where a thread on these lines of a buffer's earlier text would be. None if outdated."""
    buffer = _EditedBuffer(then.encode(errors="replace"), now.encode(errors="replace"))
    old = split_lines(buffer.then)
    check_range(path, lines, len(old))
    found = Tracker(buffer).locate(Mark(path, lines, excerpt(old, *lines), "then"))
    return None if found.state == "outdated" else found.lines


class _EditedBuffer(NamedTuple):
    """To the tracker, a repository of one file."""

    then: bytes
    now: bytes

    def read(self, path: str) -> bytes:
        return self.now

    def size(self, path: str) -> int:
        return len(self.now)

    def pieces(self, path: str) -> Sequence[bytes]:
        return [self.now]

    def blob(self, blob: str) -> bytes:
        return self.then

    def read_at(self, commit: str | None, path: str) -> bytes:
        return self.then

    def changed_since(self, commit: str | None) -> Sequence[str]:
        return ()


class _BufferedTree(WorkTree):
    def __init__(self, git: Git, root: Path, texts: Mapping[str, str]) -> None:
        super().__init__(git, root)
        self._unsaved: dict[str, bytes] = {}
        self.expect(texts)
        for path, text in texts.items():
            if self.locate(path) and (data := _if_unsaved(text, super().read(path))) is not None:
                self._unsaved[path] = data

    def read(self, path: str) -> bytes | None:
        return self._unsaved[path] if path in self._unsaved else super().read(path)

    def size(self, path: str) -> int | None:
        return len(self._unsaved[path]) if path in self._unsaved else super().size(path)

    def pieces(self, path: str) -> Iterator[bytes]:
        return iter([self._unsaved[path]]) if path in self._unsaved else super().pieces(path)

    def signature(self, path: str) -> tuple[int, int, int] | None:
        if (data := self._unsaved.get(path)) is None:
            return super().signature(path)
        return len(data), int(hashlib.sha256(data).hexdigest(), 16), 0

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
