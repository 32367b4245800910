"""One pull request and this clone's copy of it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from gitreview.analytics.database import History
from gitreview.forge import body_findings, skipping
from gitreview.forge.code import Code, commits_of
from gitreview.forge.github import locate
from gitreview.forge.github.api import PullApi, Snapshot
from gitreview.forge.github.client import Notify
from gitreview.forge.importing import Importer
from gitreview.forge.ledger import SYSTEM, Ledger, thread_key
from gitreview.forge.receipts import Receipts
from gitreview.forge.results import Item, PullInfo, Received, Report, Skip
from gitreview.model.errors import RepositoryError
from gitreview.model.events import Link, Origin, SetBase, StartReview
from gitreview.model.ids import pull_review_id
from gitreview.store import queries
from gitreview.workflow.core import active
from gitreview.workflow.core.context import Context
from gitreview.workflow.core.writer import Writer
from gitreview.workflow.reviews import branch_moves
from gitreview.workflow.session import Session


class Bridge:
    """The store's lock is held to write only, never while GitHub is being asked."""

    snapshot: Snapshot
    buried: list[body_findings.Buried]

    def __init__(self, ctx: Context, api: PullApi) -> None:
        self.ctx = ctx
        self.api = api
        self.code = Code(ctx, api)
        self.bots = body_findings.own_bots()
        self.warnings: list[str] = []
        ctx.warn = self.warn
        self.history = History(ctx)
        self._skips: list[Skip] = []
        self._counts: Counter[str] = Counter()
        # By GitHub's own id, which outlives a rename of the repository.
        self._origin = Origin(SYSTEM, api.pull.host, f"pull/{api.request.id}")
        self._starts = sorted(
            queries.candidates(ctx.store, "origin", [f"{api.pull.host} {self._origin.id}"])
        )
        self.review = next(iter(self._starts), pull_review_id(api.pull))
        self.ledger = self._read_ledger()
        if api.pull.repository.lower() != api.asked.repository.lower():
            self.warn(f"{api.asked.repository} is now called {api.pull.repository}")

    def warn(self, *messages: str) -> None:
        self.warnings += (message for message in messages if message not in self.warnings)

    def pull(self, *, auto_skip: bool = True) -> None:
        """Read all of the pull request, and store whatever is new."""
        earlier = set(self.ledger.known)
        self.snapshot = self.api.snapshot()
        self.buried = body_findings.buried_in(self.snapshot, self.bots)
        self._download_code()
        with self.writing("Link a pull request") as writer:
            self._begin(writer)
        with self.writing("Record what is on GitHub") as writer:
            Receipts(writer, self.ledger).recover(self.snapshot)
        with self.writing(f"Pull {self.api.pull.repository}#{self.api.pull.number}") as writer:
            importer = Importer(self.ctx, writer, self.ledger, self.code, self.bots)
            importer.run(self.snapshot, self.buried, earlier)
        self._counts += importer.counts
        self.warn(*importer.warnings)
        if self.ledger.review.phase == "deleted":
            self.warn("its review was deleted here, so the threads that it had stay hidden")
        self._note_merge()
        if auto_skip:
            self._skip_repeats()

    def _note_merge(self) -> None:
        """For the guard, which reads git's configuration and no events."""
        repo, request = self.ctx.repo, self.api.request
        branch, head = repo.head.branch, request.head_ref_oid
        if branch is None or not locate.is_checked_out(repo, self.api):
            return
        with suppress(RepositoryError):
            if request.state == "OPEN" and repo.setting(f"branch.{branch}.reviewmerged"):
                repo.configure("--unset", f"branch.{branch}.reviewMerged")
            elif request.state == "MERGED" and repo.is_ancestor(head, "HEAD"):
                # A new branch may have the name of a merged one, and begin after its merge.
                birth = repo.birth_of(branch) or head
                if birth == head or not repo.is_ancestor(head, birth):
                    repo.configure(f"branch.{branch}.reviewMerged", request.url)

    def _skip_repeats(self) -> None:
        try:
            threads = self.ledger.review.threads
            self._skips += skipping.skip_repeats(self.history, self.api.pull, threads)
        except RepositoryError as error:
            self.warn(f"nothing was auto-skipped: {error.message}")
        self._refresh_ledger()

    @contextmanager
    def writing(self, message: str) -> Iterator[Writer]:
        """Write on top of an up-to-date ledger, and leave one."""
        store = self.ctx.store
        with store.writing():
            writer = Writer(self.ctx)
            self._refresh_ledger()
            yield writer
            writer.commit(message)
            self._refresh_ledger()

    def report(
        self, sent: list[Item], left: list[Item], kept_local: list[str], dry_run: bool
    ) -> Report:
        pull, request, review = self.api.pull, self.api.request, self.ledger.review
        is_active = active.of_checkout(self.ctx).id == review.id
        branch = self.ctx.repo.head.branch
        return Report(
            pull=PullInfo(
                pull.host,
                pull.repository,
                pull.number,
                request.url,
                request.title,
                request.state.lower(),
            ),
            review=review.name,
            branch=active.name_of(branch) if branch and is_active else None,
            received=Received(**self._counts),
            sent=sent,
            left=left,
            kept_local=kept_local,
            warnings=self.warnings,
            dry_run=dry_run,
            auto_skipped=self._skips,
        )

    def _read_ledger(self) -> Ledger:
        self._ledger_of = self.ctx.store.version
        entries = queries.review_entries(self.ctx.store, self.review)
        return Ledger(self.api.pull.host, entries, self.review)

    def _refresh_ledger(self) -> None:
        if self._ledger_of != self.ctx.store.version:
            self.ledger = self._read_ledger()

    def _download_code(self) -> None:
        ledger, head = self.ledger, self.api.request.head_ref_oid
        new = [
            thread
            for thread in self.snapshot.threads
            if thread.all_comments and ledger.thread_id(thread_key(thread)) not in ledger.threads
        ]
        unknown = (item for item in self.buried if (item.key, False) not in ledger.known)
        self.code.download(commits_of(new) | {b.commit or head for b in unknown if b.finding.path})
        self.code.prefetch(new)

    def _begin(self, writer: Writer) -> None:
        """Start the pull request's review, and link it to the branch's if that is checked out."""
        ctx, pull, known = self.ctx, self.api.pull, self.ledger.review
        if known.pull != pull:
            start = StartReview(
                **writer.stamp(self.review), origin=self._origin, name=pull.name, pull=pull
            )
            writer.add(start, private=False)
        # Clones that first pulled before and after a rename have derived different ids.
        others = [id for id in self._starts if id != self.review and id not in known.ids]
        base = known.base
        if ctx.chosen is not None or locate.is_checked_out(ctx.repo, self.api):
            own = active.active(ctx)
            has_private_name = own.private and not own.shared and own.name != own.branch
            if own.id in known.ids or own.pull or own.phase != "open" or has_private_name:
                active.stay_on(ctx, known)
            else:
                writer.establish(own, private=False)
                others.append(own.id)
                base = base or own.base
                active.stay_on(ctx, own)
        for other in others:
            writer.add(Link(**writer.stamp(self.review), other=other), private=False)
        target = self.api.request.base_ref_name
        if base is None and known.pull is None and target != ctx.repo.default_branch:
            writer.add(SetBase(**writer.stamp(self.review), base=target), private=False)


@contextmanager
def open_bridge(session: Session, given: str | None, notify: Notify) -> Iterator[Bridge]:
    """Only one runs at a time in a clone, or two could each find the same comment unsent."""
    with session.context() as ctx, ctx.store.folder.lock("github.lock"):
        ctx.store.refresh()
        branch_moves.follow(ctx)
        with locate.find(ctx.repo, given, active.active(ctx), notify) as api:
            bridge = Bridge(ctx, api)
            yield bridge
        bridge.history.keep_up()
