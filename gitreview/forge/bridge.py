"""One pull request and this clone's copy of it."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from msgspec.structs import asdict

from gitreview.analytics.database import History
from gitreview.forge import body_findings, branches, forges, imported_request, skipping
from gitreview.forge.body_findings import BodyFinding
from gitreview.forge.code import PullCode
from gitreview.forge.importing import Importer
from gitreview.forge.ledger import Ledger
from gitreview.forge.protocol import Forge, Notify
from gitreview.forge.receipts import Receipts
from gitreview.forge.results import PullInfo, Received, Report, Skip
from gitreview.forge.snapshot import Snapshot
from gitreview.model.errors import RepositoryError
from gitreview.model.events import Link, Origin, Pull, SetBase, StartReview
from gitreview.model.ids import pull_review_id
from gitreview.store import queries
from gitreview.workflow.core import active
from gitreview.workflow.core.context import Context
from gitreview.workflow.core.writer import Writer
from gitreview.workflow.reviews import branch_moves
from gitreview.workflow.session import Session


class Bridge:
    """The store's lock is held to write only, never while the forge is being asked."""

    snapshot: Snapshot
    body_findings: list[BodyFinding]

    def __init__(self, ctx: Context, forge: Forge, notify: Notify) -> None:
        self.ctx = ctx
        self.forge = forge
        self.notify = notify
        self.code = PullCode(ctx, forge)
        self.bots = body_findings.configured_bots()
        self.is_for_active_review = ctx.chosen is not None
        """Link the two, whichever branch is checked out."""
        self.warnings: list[str] = []
        ctx.warn = self.warn
        self.history = History(ctx)
        self._skips: list[Skip] = []
        self._counts: Counter[str] = Counter()
        self._changed: list[str] = []
        # By the forge's own id, which outlives a rename of the repository.
        self._origin = Origin(forge.system, forge.pull.host, f"pull/{forge.request.id}")
        self._starts = sorted(
            queries.candidates(ctx.store, "origin", [f"{forge.pull.host} {self._origin.id}"])
        )
        self.review = next(iter(self._starts), pull_review_id(forge.pull, forge.system))
        self._ledger: tuple[object, Ledger] | None = None
        if forge.pull.repository.lower() != forge.asked.repository.lower():
            self.warn(f"{forge.asked.repository} is now called {forge.pull.repository}")

    @property
    def ledger(self) -> Ledger:
        """Read again whenever the store has changed."""
        store, forge = self.ctx.store, self.forge
        if self._ledger is None or self._ledger[0] != store.version:
            entries = queries.review_entries(store, self.review)
            self._ledger = (
                store.version,
                Ledger(forge.system, forge.pull.host, entries, self.review),
            )
        return self._ledger[1]

    def warn(self, *messages: str) -> None:
        self.warnings += (message for message in messages if message not in self.warnings)

    def pull(self) -> None:
        self.import_news()
        try:
            threads = self.ledger.review.threads
            self._skips += skipping.skip_repeats(self.history, self.forge.pull, threads)
        except RepositoryError as error:
            self.warn(f"nothing was auto-skipped: {error.message}")

    def import_news(self) -> None:
        """Read all of the pull request, and store whatever is new."""
        earlier = set(self.ledger.known)
        self.snapshot = self.forge.snapshot()
        self.body_findings = body_findings.in_snapshot(self.snapshot, self.bots)
        self._download_code()
        with self.writing("Link a pull request") as writer:
            self._begin(writer)
        with self.recording() as receipts:
            receipts.recover(self.snapshot)
        with self.writing(f"Pull {self.forge.pull.repository}#{self.forge.pull.number}") as writer:
            repo = self.ctx.repo
            if request := imported_request.if_changed(
                self.forge, self.snapshot, self.ledger, writer, repo
            ):
                if last := self.ledger.request:
                    self._changed += imported_request.news_in(request, last, self.snapshot, repo)
                writer.add(request, private=False)
            importer = Importer(self.ctx, self.forge, writer, self.ledger, self.code, self.bots)
            importer.run(self.snapshot, self.body_findings, earlier)
            if change := imported_request.change_of_state(self.forge, self.ledger, writer):
                self._changed.append("state")
                writer.add(change, private=False)
        self._counts += importer.counts
        self.warn(*self.snapshot.notices, *importer.warnings)
        if self.ledger.review.phase == "deleted":
            self.warn("its review was deleted here, so the threads that it had stay hidden")
        branches.note_merge(self.ctx.repo, self.forge)

    @contextmanager
    def writing(self, message: str) -> Iterator[Writer]:
        with self.ctx.store.writing():
            writer = Writer(self.ctx)
            yield writer
            writer.commit(message)

    @contextmanager
    def recording(self) -> Iterator[Receipts]:
        with self.writing(f"Record what is on {self.forge.name}") as writer:
            yield Receipts(writer, self.ledger)

    def report(self) -> Report:
        """Of what has been pulled. A push fills in the rest."""
        pull, request, review = self.forge.pull, self.forge.request, self.ledger.review
        is_active = active.of_checkout(self.ctx).id == review.id
        branch = self.ctx.repo.head.branch
        return Report(
            pull=PullInfo(
                **asdict(pull),
                url=request.url,
                title=request.title,
                state=request.state,
                forge=self.forge.name,
            ),
            review=review.name,
            branch=active.name_of(branch) if branch and is_active else None,
            received=Received(**self._counts),
            changed=list(dict.fromkeys(self._changed)),
            sent=[],
            left=[],
            kept_local=[],
            warnings=self.warnings,
            dry_run=False,
            auto_skipped=self._skips,
        )

    def _download_code(self) -> None:
        ledger, head = self.ledger, self.forge.request.head
        new = [
            t for t in self.snapshot.threads if t.comments and ledger.id_of(t) not in ledger.threads
        ]
        unknown = (item for item in self.body_findings if (item.key, False) not in ledger.known)
        commits = {item.container.commit or head for item in unknown if item.finding.path}
        is_new_head = ledger.request is None or ledger.request.head != head
        if is_new_head and self.ctx.repo.head.branch:
            commits.add(head)  # For `--review pr-N` to show. A CI job has no use for it.
        self.code.download(commits.union(filter(None, (t.comments[0].commit for t in new))))
        self.code.prefetch(new)

    def _begin(self, writer: Writer) -> None:
        """Start the pull request's review, and link it to the branch's if that is checked out."""
        ctx, pull, known = self.ctx, self.forge.pull, self.ledger.review
        if known.pull != pull:
            start = StartReview(
                **writer.stamp(self.review), origin=self._origin, name=pull.name, pull=pull
            )
            writer.add(start, private=False)
        # Clones that first pulled before and after a rename have derived different ids.
        others = [id for id in self._starts if id != self.review and id not in known.ids]
        base = known.base
        if self.is_for_active_review or branches.is_checked_out(ctx.repo, self.forge):
            own = active.active(ctx)
            has_private_name = own.private and not own.shared and own.name != own.branch
            if known.merged and own.id not in known.ids:
                pass  # The branch has gone on to other work.
            elif own.id in known.ids or own.pull or own.phase != "open" or has_private_name:
                active.stay_on(ctx, known)
            else:
                writer.establish(own, private=False)
                others.append(own.id)
                base = base or own.base
                active.stay_on(ctx, own)
        for other in others:
            writer.add(Link(**writer.stamp(self.review), other=other), private=False)
        target = self.forge.request.base_branch
        if base is None and known.pull is None and target != ctx.repo.default_branch:
            writer.add(SetBase(**writer.stamp(self.review), base=target), private=False)


def open_bridge(
    session: Session, given: str | Pull | None, notify: Notify
) -> AbstractContextManager[Bridge]:
    return bridge_to(session, lambda ctx: forges.find(ctx, given, notify), notify)


@contextmanager
def bridge_to(
    session: Session, connect: Callable[[Context], AbstractContextManager[Forge]], notify: Notify
) -> Iterator[Bridge]:
    """Only one runs at a time in a clone, or two could each find the same comment unsent."""
    # The released version takes the same lock, whence its name.
    with session.context() as ctx, ctx.store.folder.lock("github.lock"):
        ctx.store.refresh()
        branch_moves.follow(ctx)
        with connect(ctx) as forge:
            bridge = Bridge(ctx, forge, notify)
            yield bridge
        bridge.history.keep_up()
