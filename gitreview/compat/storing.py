"""`reviews store`: record a file's pass in the notes and the history, then delete the file."""

from pathlib import Path

import msgspec

from gitreview.analytics import keys, recording
from gitreview.analytics.database import History
from gitreview.compat import handoff
from gitreview.compat.items import Entry, read_items
from gitreview.model.events import Pass, PassItem, now
from gitreview.model.views import View
from gitreview.store import queries
from gitreview.workflow.session import Session


class Receipt(View, frozen=True):
    id: str
    repository: str
    pull: int
    comments: int
    database: str


def store(session: Session, source: str) -> Receipt:
    document, metadata = handoff.read(source)
    entries = [(name, entry) for name, _, entry in read_items(document)]
    with session.reading() as ctx:
        commit = ctx.repo.head.commit or "unknown"
        header = Pass(metadata.pr_number, metadata.owner, metadata.repo, commit, now())
        named = {entry.local_id for _, entry in entries if entry.local_id}
        shared = {t.id for t in queries.load_threads(ctx.store, named) if not t.private}
        threads = [entry.local_id if entry.local_id in shared else None for _, entry in entries]
        id = recording.record(ctx, header, [_item(*pair) for pair in entries], threads)
        database = History(ctx).sync().path
    if source != "-":
        Path(source).unlink(missing_ok=True)
    return Receipt(id, metadata.pull.repository, metadata.pr_number, len(entries), database)


def _item(array: str, entry: Entry) -> PassItem:
    fields = {name: getattr(entry, name) for name in PassItem.__struct_fields__}
    # Bots that the old tool did not know come in the `human` array, and say who they are.
    fields["source"] = (entry.source or "").lower() or array if array == "human" else array
    fields["priority"] = entry.priority and entry.priority.upper()
    if entry.is_auto_skipped and not entry.reply:
        fields["reply"] = f"{keys.AUTO_SKIPPED}skipped): {entry.skip_reason}"
    return msgspec.convert({name: v for name, v in fields.items() if v != ""}, PassItem)
