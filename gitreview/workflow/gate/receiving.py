"""The pre-receive hook: judge a push while its objects are in git's quarantine."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from gitreview.git.branches import versions
from gitreview.git.branches.ancestry import FirstParents, as_stored
from gitreview.git.repository import Repository
from gitreview.model.errors import RepositoryError
from gitreview.model.events import Purge, Statement
from gitreview.model.views import Finding
from gitreview.store.log import SharedLog
from gitreview.store.receiving import Received, received
from gitreview.workflow.gate import policies, verifying
from gitreview.workflow.gate.judging import Gate
from gitreview.workflow.gate.landings import Walk
from gitreview.workflow.gate.rules.deciding import for_anyone, reason
from gitreview.workflow.gate.rules.statements import OPERATIONS, statements_in
from gitreview.workflow.gate.rules.syntax import BadPolicy
from gitreview.workflow.rounds.checking import held_up_by

_HEADS = "refs/heads/"
_RETRY = "Fetch, and push again."
_BY_REVIEW = "It moves only forward, by reviewed changes. `git review request` asks for a review."
_ON_TOP = "Fetch it, then rebase the work on it or merge the work into it, not it into the work."
_BY_PEOPLE = (
    "This waits for a reviewer to decide, and to push that. On the work's branch, "
    "`git review fetch && git review check --target {branch}` says what to do."
)


class Update(NamedTuple):
    ref: str
    old: str | None
    """What the pusher says that it is. Git checks that only after the hook."""
    new: str | None


def refusals(lines: Iterable[str]) -> list[tuple[str, Finding]]:
    """Each reason to refuse, with its ref. The lines are those that git gives the hook."""
    if os.environ.get("GIT_NAMESPACE"):
        hint = "Give the project a repository of its own."
        raise RepositoryError("unsupported_repository", "the hook knows no namespaces", hint)
    rows = (line.split(" ", 2) for line in lines if line)
    updates = [Update(ref, _id(old), _id(new)) for old, new, ref in rows]
    with ExitStack() as stack:
        repo = stack.enter_context(closing(Repository(Path.cwd(), inherit=True)))
        repo.git.env |= as_stored(repo)
        return list(_Push(repo, updates, stack).refusals())


def _id(text: str) -> str | None:
    return text if text.strip("0") else None


class _Push:
    def __init__(self, repo: Repository, updates: Sequence[Update], stack: ExitStack) -> None:
        self._repo, self._stack, self._log = repo, stack, SharedLog(repo)
        self._pushed_events: set[str] = set()
        fields = "--format=%(refname) %(objectname) %(symref)"
        rows = [
            row.split(" ")
            for row in os.fsdecode(repo.git.run("for-each-ref", fields)).split("\n")[:-1]
        ]
        self._tips = {ref: id for ref, id, _ in rows}
        # A push to another name for a ref moves that ref.
        names = {ref: target or ref for ref, _, target in rows}
        if repo.flag("core.ignorecase"):
            folded = {ref.casefold(): target for ref, target in names.items()}
            names = {u.ref: folded.get(u.ref.casefold(), u.ref) for u in updates}
        self._updates = [each._replace(ref=names.get(each.ref, each.ref)) for each in updates]

    def refusals(self) -> Iterator[tuple[str, Finding]]:
        # The notes first, since what they bring counts for the branches.
        for update in sorted(self._updates, key=lambda update: update.ref != self._log.ref):
            found: Iterable[Finding] = ()
            if update.ref == self._log.ref:
                found = self._of_notes(update)
            elif update.ref.startswith(versions.PREFIX):
                found = _of_version(update)
            elif update.ref.startswith(_HEADS):
                found = self._of_branch(update)
            try:
                yield from ((update.ref, each) for each in found)
            except BadPolicy as error:
                yield update.ref, reason(error.code, error.message, error.hint)

    def _of_notes(self, update: Update) -> Iterator[Finding]:
        notes, present = self._log.notes, self._tips.get(update.ref)
        if update.old != present:
            yield reason("lost_race", "someone else has just pushed reviews", _RETRY)
            return
        if update.new and not self._repo.objects.is_commit(update.new):
            yield reason("bad_notes", "it must name a commit", "Use `git review push`.")
            return
        gone, came = notes.compare(present, update.new)
        self._pushed_events |= came.events
        purges = (event for _, event in notes.read_all(came.events) if isinstance(event, Purge))
        doomed = gone.events.union(*(purge.events for purge in purges))
        if count := sum(isinstance(event, Statement) for _, event in notes.read_all(doomed)):
            message = f"it would drop or purge {count} of the statements that prove reviews"
            yield reason("statement_dropped", message, "Push reviews with `git review push`.")

    def _of_branch(self, update: Update) -> Iterator[Finding]:
        repo, branch = self._repo, update.ref.removeprefix(_HEADS)
        old, new = self._tips.get(update.ref), update.new
        if old is None:
            yield from self._of_new_branch(branch, new) if new else ()
        elif not self._is_protected(branch, old):
            if new and branch == self._default:
                policies.check_readable(repo, new)
        elif new is None:
            yield reason("protected_branch", "it is protected, and cannot be deleted", _BY_REVIEW)
        elif update.old != old:
            yield reason("lost_race", "someone else has just pushed to it", _RETRY)
        else:
            yield from self._of_move(branch, old, new)

    @cached_property
    def _default(self) -> str | None:
        head = self._repo.head
        return head.branch if head.commit else self._repo.default_branch or head.branch

    def _is_protected(self, branch: str, tip: str) -> bool:
        try:
            return policies.protection(self._repo, branch, tip) is not None
        except BadPolicy:
            # A branch that proposes a faulty policy must be able to mend it.
            if branch == self._default or self._default_protects(branch):
                raise
            return False

    def _default_protects(self, branch: str) -> bool:
        tip = self._tips.get(f"{_HEADS}{self._default}")
        return policies.protection(self._repo, branch, tip) is not None

    def _of_new_branch(self, branch: str, new: str) -> Iterator[Finding]:
        default = self._default
        if branch == default or default is None:
            policies.check_readable(self._repo, new)
        elif self._default_protects(branch):
            gate = Gate(self._repo, self._gate.statements, hindsight=True)
            walked = verifying.history(gate, default, None, self._tips[_HEADS + default])
            line, judged = walked or (None, [])
            ends = [0, *(each.end for each in judged if not each.decision.reasons)]
            is_landing = line and new in (line.commits[end].id for end in ends)
            if not (is_landing and policies.protection(self._repo, branch, new)):
                message = f"it must start at a verified landing of '{default}' that protects it"
                yield reason("protected_branch", message, "`git review verify` lists the landings.")

    def _of_move(self, branch: str, old: str, new: str) -> Iterator[Finding]:
        line = FirstParents(self._gate.ancestry, old, new)
        if not line.is_whole:
            message = "it is protected, and its tip must stay among the first parents"
            yield reason("protected_branch", message, _ON_TOP)
            return
        walk = Walk(self._gate, line, lambda _: branch, self._objections)
        for step in walk.landings(stop_at_failure=True)[-1:]:
            is_plain = step.is_approved or not step.decision.reasons
            decision = step.decision if is_plain else walk.explain(0, len(line.commits) - 1)
            # A server cannot tell a person from an agent, and `check` can.
            hint = _BY_PEOPLE.format(branch=branch)
            yield from (for_anyone(each, hint) for each in decision.reasons)

    @cached_property
    def _events(self) -> Received:
        accepted = self._tips.get(self._log.ref)
        return self._stack.enter_context(received(self._repo, accepted, self._pushed_events))

    @cached_property
    def _gate(self) -> Gate:
        return Gate(self._repo, statements_in(self._events.of_kinds(OPERATIONS)), hindsight=False)

    def _objections(self, ids: Iterable[str]) -> list[Finding]:
        reviews = {review.id: review for review in map(self._events.review, ids)}.values()
        return [each for r in reviews if r.phase == "open" for each in held_up_by(r.threads)]


def _of_version(update: Update) -> Iterator[Finding]:
    if update.new is None or update.ref != versions.ref_of(update.new):
        message = "a version ref keeps the commit that it is named after, for good"
        hint = (
            "Leave it out of the push. If it holds a secret, whoever runs the server removes it "
            "there with `git update-ref -d`."
        )
        yield reason("version_removed", message, hint)
