"""The files as they are staged."""

from functools import cached_property

from gitreview.checkout.files import Checkout, CommitFiles
from gitreview.git.objects import SUBMODULE_MODE, Change, TreeEntry, submodule_text
from gitreview.model import paths


class StagedFiles(CommitFiles):
    """HEAD's files as the index has changed them. One that is in conflict is as in HEAD."""

    def __init__(self, checkout: Checkout) -> None:
        checkout.require_tree("Leave out `--staged`.")
        super().__init__(checkout, checkout.repo.head.commit)
        self.changes: dict[str, Change] = {}
        self.conflicts: list[str] = []
        options = ("--cached", "--raw", "-z", "--no-renames", "--ita-invisible-in-index")
        git = checkout.repo.git
        tree = self.commit or git.run("hash-object", "-t", "tree", "--stdin").decode().strip()
        records = git.records("diff-index", *options, "--ignore-submodules=none", tree, "--")
        for head, path in zip(records, records, strict=True):
            old_mode, mode, old_id, id, status = head[1:].decode().split()
            if status == "U":
                self.conflicts.append(paths.from_bytes(path))
            else:
                self.changes[paths.from_bytes(path)] = (
                    None if status == "A" else TreeEntry(path, old_mode, old_id),
                    None if status == "D" else TreeEntry(path, mode, id),
                )

    @cached_property
    def state(self) -> str:
        return self._objects.blob_id(repr((self.commit, self.changes, self.conflicts)).encode())

    def _load(self, path: str) -> bytes | None:
        if path not in self.changes:
            return super()._load(path)
        if (new := self.changes[path][1]) is None:
            return None
        return submodule_text(new.id) if new.mode == SUBMODULE_MODE else self.blob(new.id)

    def _measure(self, path: str) -> int | None:
        blob = self._id_of_large(path)
        return self._objects.size(blob) if blob else None

    def _id_of_large(self, path: str) -> str | None:
        if path not in self.changes:
            return self.committed(path)
        return new.id if (new := self.changes[path][1]) else None

    def _changed_since(self, tree: str | None) -> set[str]:
        present = {path for path, (_, new) in self.changes.items() if new}
        return (super()._changed_since(tree) - self.changes.keys()) | present
