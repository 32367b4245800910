"""What importers share: new threads get the privacy and the anchors that `comment` gives."""

from collections import defaultdict
from collections.abc import Collection

from gitreview.checkout.capture import Capture
from gitreview.checkout.files import WorkFiles, current_files
from gitreview.model.events import Anchor
from gitreview.model.state import ReviewState
from gitreview.workflow.core import active, uncommitted_work
from gitreview.workflow.core.context import Context
from gitreview.workflow.core.writer import Writer


class Intake:
    def __init__(self, ctx: Context, wanted: Collection[str]) -> None:
        """`wanted` are the paths that new threads name, whether or not the files exist."""
        self._ctx = ctx
        self.writer = Writer(ctx)
        self.files = files = current_files(ctx)
        files.download(wanted)
        tree = ctx.tree
        own = {path for path in wanted if not (tree and tree.nested_repository(path))}
        self.present = {path for path in own if files.id_of(path)}
        self.capture = Capture(ctx, files, self.present)
        self._sensitive = set(filter(self.capture.is_sensitive, self.present))
        if tree:
            # An imported snapshot may quote an ignored file that is gone, or another repository.
            self._sensitive |= tree.kept_out(set(wanted) - self.present)
        self._opened: dict[str, dict[str, str | None]] = defaultdict(dict)

    def is_sensitive(self, anchor: Anchor | None) -> bool:
        return anchor is not None and anchor.path in self._sensitive

    def admit(
        self, review: ReviewState, thread: str, anchor: Anchor | None, private: bool = False
    ) -> bool:
        """Prepare the review for a new thread, and say whether that is private."""
        private = self.writer.admit(review, private or self.is_sensitive(anchor))
        if anchor is None or (
            anchor.path in self.present and self.capture.is_uncommitted(anchor.path)
        ):
            self._opened[review.id][thread] = anchor.path if anchor else None
        return private

    def commit(self, message: str) -> None:
        self.writer.blobs += self.capture.blobs()
        self.writer.commit(message)

    def tie_to_work(self) -> None:
        """Let the active review's new threads follow uncommitted work to another branch."""
        if self._opened and isinstance(self.files, WorkFiles):
            review = active.of_checkout(self._ctx)
            if opened := {t: at for id in review.ids for t, at in self._opened[id].items()}:
                uncommitted_work.note(
                    self._ctx, self.files, review, {*filter(None, opened.values())}, opened
                )
