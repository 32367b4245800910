"""Open a thread for each finding that has none."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from itertools import count

from gitreview.checkout.files import CommitFiles, current_files
from gitreview.formats.intake import Intake
from gitreview.formats.results import SarifImport
from gitreview.formats.sarif.comments import KEY, Finding, Reader
from gitreview.formats.sarif.schema import Run
from gitreview.model.events import AddThread, Anchor, Author
from gitreview.model.ids import derived_id
from gitreview.model.state import ReviewState, ThreadState
from gitreview.store import queries
from gitreview.workflow.core import active, to_view
from gitreview.workflow.core.context import Context
from gitreview.workflow.threads import reading


def import_sarif(ctx: Context, source: str, runs: Sequence[Run]) -> SarifImport:
    review, files = active.with_threads(ctx, active.for_new_work(ctx)), current_files(ctx)
    report = SarifImport(review.name)
    reader = Reader(ctx, files, source, report)
    findings = reader.findings(runs)
    new = _Matcher(ctx, review, files).unknown(findings, reader.stale)
    report.known = len(findings) - len(new)
    if not new:
        return report

    intake = Intake(ctx, {finding.path for finding in new if finding.path})
    numbers: dict[str, Iterable[int]] = defaultdict(lambda: count(1))
    for finding in new:
        ids = (_id(review, finding.key, number) for number in numbers[finding.key])
        thread = next(id for id in ids if not queries.has_thread(ctx.store, id))
        anchor = Anchor(finding.path) if finding.path else None
        if finding.path in intake.present:
            anchor = intake.capture.anchor(finding.path, finding.lines)
        private = intake.admit(review, thread, anchor)
        event = AddThread(
            **intake.writer.stamp(review.id, author=Author(finding.tool, bot=True)),
            thread=thread,
            # Not from the body, in which another clone may have left out the suggestion.
            comment=derived_id("c", "sarif", thread),
            body=finding.body,
            anchor=anchor,
            key=finding.key,
            source=finding.tool,
            priority=finding.priority,
            sensitive=intake.is_sensitive(anchor),
            meta={"reported": str(finding.stated)} if finding.stated else None,
        )
        intake.writer.add(event, private)
        report.added.append(thread)
        report.private += private
    intake.commit("Import findings")
    active.stay_on(ctx, review)
    intake.tie_to_work()
    for path in sorted(reader.stale & {finding.path for finding in new}):
        report.warnings.append(f"{path} is newer than the report: threads may be misplaced")
    return report


def _id(review: ReviewState, key: str, number: int) -> str:
    return derived_id("t", "key", review.id, key, str(number))


class _Matcher:
    """Pairs findings with threads, one to one, so that equal findings stay as many as they are."""

    def __init__(self, ctx: Context, review: ReviewState, files: CommitFiles) -> None:
        self._ctx = ctx
        self._review = review
        threads = reading.threads_of(ctx, review)
        self._free = {t.id: t for t in threads if (t.opening.key or "").startswith(KEY)}
        self._listed = set(self._free)
        self._places = to_view.placements(ctx, list(self._free.values()), files)

    def unknown(self, findings: Sequence[Finding], stale: Collection[str]) -> list[Finding]:
        # A report that was imported before goes first: by its old lines, equal findings would
        # take each other's threads.
        unheard = Counter(map(_stated, findings)) - Counter(map(_then, self._free.values()))
        rest = list(findings) if unheard else self._pair(findings, _stated, _then)
        # On the line to which the thread's code has moved.
        rest = self._pair(rest, lambda f: (f.kind, f.path, f.lines and f.lines[0]), self._now)
        # On the same text, where that could not be followed.
        rest = self._pair(rest, lambda f: f.key, lambda t: t.opening.key)
        # On the line that was reported before.
        rest = self._pair(rest, _stated, _then)
        # Anywhere in a file that is newer than the report, as its lines then say little.
        rest = self._pair(rest, lambda f: f.path in stale and (f.kind, f.path), self._file)
        dismissed = {key: self._gone(key) for key in {finding.key for finding in rest}}
        new = []
        for finding in rest:
            dismissed[finding.key] -= 1
            new += [finding] * (dismissed[finding.key] < 0)
        return new

    def _pair(
        self,
        findings: Sequence[Finding],
        of_finding: Callable[[Finding], Hashable],
        of_thread: Callable[[ThreadState], Hashable],
    ) -> list[Finding]:
        waiting: dict[Hashable, list[str]] = defaultdict(list)
        for thread in reversed(self._free.values()):
            waiting[of_thread(thread)].append(thread.id)
        rest = []
        for finding in findings:
            if ids := waiting.get(of_finding(finding)):
                del self._free[ids.pop()]
            else:
                rest.append(finding)
        return rest

    def _now(self, thread: ThreadState) -> Hashable:
        at = self._places.get(thread.id)
        if at is None or at.state == "outdated":
            return None
        return _kind(thread), at.path, at.lines and at.lines[0]

    def _file(self, thread: ThreadState) -> Hashable:
        at = self._places.get(thread.id)
        return _kind(thread), at and at.path

    def _gone(self, key: str) -> int:
        """How many threads with this key were deleted, or went to another review."""
        gone, numbers = 0, count(1)
        while queries.has_thread(self._ctx.store, id := _id(self._review, key, next(numbers))):
            gone += id not in self._listed
        return gone


def _kind(thread: ThreadState) -> str:
    return (thread.opening.key or "").rpartition("/")[0] + "/"


def _stated(finding: Finding) -> Hashable:
    return finding.kind, finding.path, str(finding.stated)


def _then(thread: ThreadState) -> Hashable:
    anchor = thread.opening.anchor
    line = thread.opening.fact("reported") or str(anchor and anchor.start)
    return _kind(thread), anchor and anchor.path, line
