"""The shared log: the notes ref, the ref that guards it, and the remotes' copies."""

import re
from collections.abc import Collection
from typing import NamedTuple

from gitreview.git.objects import TreeEntry
from gitreview.git.refs import read_named_refs, swap_refs
from gitreview.git.repository import Repository
from gitreview.model.errors import RepositoryError
from gitreview.store.notes import MESSAGE, Delta, Notes

DEFAULT_REF = "refs/notes/review"
_SEGMENT = re.compile(r"\w[\w.+-]*(?<!\.)(?<!\.lock)")


class Tips(NamedTuple):
    ref: str | None
    kept: str | None
    remotes: dict[str, str]


class SharedLog:
    def __init__(self, repo: Repository) -> None:
        self.repo = repo
        self.notes = Notes(repo.git, repo.objects, repo)
        chosen = repo.setting("review.notesref") or DEFAULT_REF
        self.name = chosen.removeprefix("refs/").removeprefix("notes/")
        if (
            (chosen.startswith("refs/") and not chosen.startswith("refs/notes/"))
            or ".." in self.name
            or not all(_SEGMENT.fullmatch(part) for part in self.name.split("/"))
        ):
            raise RepositoryError(
                "bad_config",
                f"review.notesRef is '{chosen}', which is no notes ref",
                "Set it to a name such as `refs/notes/team-review`, or unset it.",
            )
        self.ref = f"refs/notes/{self.name}"
        # The last tip we wrote. It lies outside refs/notes/, which a fetch may overwrite or prune.
        self.kept_ref = f"refs/gitreview/kept/{self.name}"

    def tracking_ref(self, remote: str) -> str:
        return f"refs/notes/remotes/{remote}/{self.name}"

    def refspec(self, remote: str) -> str:
        """With a star, since a fetch of an exact name fails while the remote lacks it."""
        return f"+{self.ref}*:{self.tracking_ref(remote)}*"

    def enrolled(self) -> list[str]:
        """The remotes whose reviews a plain `git fetch` brings."""
        return [
            remote
            for remote in self.repo.remotes
            if self.refspec(remote) in self.repo.config.get(f"remote.{remote}.fetch", ())
        ]

    def tips(self, known: Collection[str] = ()) -> Tips:
        repo = self.repo
        tracking = {remote: self.tracking_ref(remote) for remote in repo.remotes}
        names = self.ref, self.kept_ref, *tracking.values()
        is_plain = repo.setting("extensions.refstorage") in (None, "files")
        files = repo.common_dir if is_plain else None
        refs = read_named_refs(repo.git, repo.objects, files, *names, known=known)
        remotes = {remote: refs[name] for remote, name in tracking.items() if name in refs}
        return Tips(refs.get(self.ref), refs.get(self.kept_ref), remotes)

    def move(self, tips: Tips, new: str) -> Tips | None:
        """Move the ref and its guard together. None: another program moved one first."""
        moves = {self.ref: (tips.ref, new), self.kept_ref: (tips.kept, new)}
        if tips.ref == tips.kept == new or swap_refs(self.repo.git, self.repo.common_dir, moves):
            return tips._replace(ref=new, kept=new)
        return None

    def restored(self, tips: Tips) -> str | None:
        """The tip, with the events put back that a rewind, overwrite or deletion took."""
        if tips.ref is None or tips.kept is None:
            return tips.ref or tips.kept
        lost, gained = self.notes.compare(tips.kept, tips.ref)
        if not lost.events:
            return tips.ref
        if not gained.events and not gained.foreign and self.repo.is_ancestor(tips.ref, tips.kept):
            return tips.kept
        purged = self.notes.purged_by(gained.events)
        return self.notes.unite(tips.ref, lost.events, "Restore review events", purged=purged)

    def only_adds(self, local: str, remote: str) -> bool:
        """Whether our tip is one commit on the remote's, which adds events and drops nothing."""
        if self.repo.parents_of(local) != [remote]:
            return False
        gone, came = self.notes.compare(remote, local)
        return bool(came.events) and not any(gone)

    def rebased(
        self, local: str, remote: str, theirs: Delta, ours: Delta, purged: Collection[str]
    ) -> str:
        """The union of two tips, as at most one commit whose only parent is the remote's tip.

        A second parent would be refused from a shallow clone, and would bring purged blobs along.
        """
        foreign: dict[bytes, TreeEntry] = dict(ours.foreign)
        if clashes := foreign.keys() & theirs.foreign.keys():
            # The remote's version wins, unless only we have changed that note.
            _, changed_there = self.notes.compare(self.repo.merge_base(local, remote), remote)
            for name in clashes & changed_there.foreign.keys():
                del foreign[name]
        return self.notes.unite(
            remote,
            ours.events,
            MESSAGE,
            foreign=foreign.values(),
            replaced=[theirs.foreign[name] for name in foreign.keys() & theirs.foreign.keys()],
            purged=purged,
        )
