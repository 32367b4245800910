"""Divide a stretch of a branch's history into landings, and judge each.

History does not say where a fast-forward or a rebase began and ended. So from each commit, the
approvals are asked where they would lead.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from gitreview.git.branches.ancestry import FirstParents
from gitreview.model.views import Finding
from gitreview.workflow.gate import policies
from gitreview.workflow.gate.judging import Gate, Move
from gitreview.workflow.gate.rules.deciding import Decision, reason
from gitreview.workflow.gate.rules.statements import Filed
from gitreview.workflow.gate.rules.syntax import BadPolicy

# How many approvals of other files than the next commit's are tried, newest first.
_LONG_SHOTS = 20
# At a dead end, how many landings are tried again as the start of a longer one.
_SECOND_THOUGHTS = 5


class Judged(NamedTuple):
    start: int
    end: int
    decision: Decision
    is_approved: bool = True
    """Some approval leads here, though it may not count."""


class Walk:
    def __init__(
        self,
        gate: Gate,
        line: FirstParents,
        branch_at: Callable[[int], str],
        objections: Callable[[Iterable[str]], list[Finding]] = lambda _: [],
    ) -> None:
        """`branch_at` names the branch that moved on from a commit. `objections` are to reviews."""
        self._gate, self._line = gate, line
        self._branch_at, self._objections = branch_at, objections
        self._approvals = [each for each in gate.statements if _is_approval(each)]
        self._used: set[Filed] = set()
        self._numbers: dict[str, list[int]] = defaultdict(list)
        for number, commit in enumerate(line.commits):
            self._numbers[commit.tree].append(number)

    def landings(self, *, stop_at_failure: bool = False) -> list[Judged]:
        found: list[Judged] = []
        at = 0
        while at < len(self._line.commits) - 1:
            step = self._best(at)
            if step.decision.reasons and (longer := self._longer(found, at)):
                found, step = [each for each in found if each.start < longer.start], longer
            found.append(step)
            if step.decision.reasons and stop_at_failure:
                break
            at = step.end
        return found

    def _best(self, start: int) -> Judged:
        failed = []
        for step in self._attempts(start, start):
            if not step.decision.reasons:
                return step
            failed.append(step)
        nearest = min(failed, key=lambda step: (step.end, len(step.decision.reasons)), default=None)
        return nearest or Judged(start, start + 1, self.explain(start, start + 1), False)

    def _longer(self, found: list[Judged], beyond: int) -> Judged | None:
        for earlier in islice(reversed(found), _SECOND_THOUGHTS):
            if earlier.decision.reasons:
                break
            for step in self._attempts(earlier.start, beyond):
                if not step.decision.reasons:
                    return step
        return None

    def _move(self, start: int) -> Move | Finding:
        branch, tip = self._branch_at(start), self._line.commits[start].id
        try:
            if target := policies.protection(self._gate.repo, branch, tip):
                return Move(target, self._line, start, None)
        except BadPolicy as error:
            return reason(error.code, error.message, error.hint)
        message = f"at {tip[:7]} no policy protected '{branch}'"
        return reason("no_policy", message, "Give a range that begins where one did.")

    def _attempts(self, start: int, beyond: int) -> Iterator[Judged]:
        if not isinstance(move := self._move(start), Move):
            return
        tried = set()
        for approval in self._candidates(move, again=beyond > start):
            tree = self._gate.result(approval, move.target, move.old_tree)
            numbers = self._numbers.get(tree or "", [])
            for end in numbers[bisect_right(numbers, beyond) :]:
                if not self._is_one_landing(move, end, approval):
                    break
                if (key := (end, approval.terms.review)) not in tried:
                    tried.add(key)
                    decision = self._judge(move, end, [approval.terms.review])
                    if not decision.reasons:
                        self._used.update(self._gate.having("commit", [approval.terms.commit]))
                    yield Judged(start, end, decision)

    def _judge(self, move: Move, end: int, reviews: list[str]) -> Decision:
        decision = self._gate.judge(move._replace(tree=self._line.commits[end].tree), reviews)
        return decision._replace(reasons=decision.reasons + self._objections(decision.reviews))

    def _candidates(self, move: Move, again: bool) -> Iterator[Filed]:
        """The approvals that could lead on from a commit, the likeliest first."""
        gate, line, following = self._gate, self._line, self._line.commits[move.number + 1]

        def is_possible(approval: Filed) -> bool:
            terms = approval.terms
            is_bound_here = _is_approval(approval) and terms.target in ("", move.target.branch)
            return is_bound_here and move.holds(terms.tip) and move.holds(terms.base)

        named = gate.having("commit", [following.id, *following.parents[1:]])
        yield from filter(is_possible, named + gate.having("base", [move.target.tip]))
        changed, others = gate.changes.paths(move.old_tree, following.tree), []
        for approval in self._approvals:
            is_later = line.arrival.get(approval.terms.tip, 0) > move.number
            if is_later or (approval in self._used and not again):
                continue
            if not gate.changes.may_touch(approval.terms, move.old_tree, changed):
                others.append(approval)
            elif is_possible(approval):
                yield approval
        yield from filter(is_possible, others[:_LONG_SHOTS])

    def _is_one_landing(self, move: Move, end: int, approval: Filed) -> bool:
        """Not if someone saw the branch stand part of the way, or the change came and went."""
        *inside, last = self._line.commits[move.number + 1 : end + 1]
        seen = self._gate.having("tip", [commit.id for commit in inside])
        seen = [each for each in seen if each.text and each.terms.target == move.target.branch]
        if any(self._gate.is_believed(each, move.target) for each in seen):
            return False
        trees = [commit.tree for commit in inside]
        is_undone = last.tree in trees and move.old_tree in trees[trees.index(last.tree) :]
        return not is_undone or approval.terms.commit in {c.id for c in (*inside[-1:], last)}

    def explain(self, start: int, end: int) -> Decision:
        """Why a stretch that no approval leads through does not pass."""
        if not isinstance(move := self._move(start), Move):
            return Decision([move])
        brought = [id for id, number in self._line.arrival.items() if start < number <= end]
        reviews = [each.terms.review for each in self._gate.having("commit", brought)]
        decision = self._judge(move, end, list(dict.fromkeys(reviews)))
        reasons = decision.reasons or [_UNPLACED]
        if not reviews and (guess := self._outdated(move, end)):
            others = self._judge(move, end, [guess.terms.review]).reasons
            reasons += (each for each in others if each.code == "stale_approval")
        return decision._replace(reasons=list(dict.fromkeys(reasons)))

    def _outdated(self, move: Move, end: int) -> Filed | None:
        """An approval of the same files that has yet to land: the commits may have been amended."""
        changes = self._gate.changes
        changed = changes.paths(move.old_tree, self._line.commits[end].tree)
        for each in self._approvals[:_LONG_SHOTS]:
            terms = each.terms
            is_alike = changed & changes.paths(terms.base, terms.tree) and move.holds(terms.tip)
            if is_alike and not changes.is_spent(terms, move.line, move.number):
                return each
        return None


_UNPLACED = reason(
    "stale_approval",
    "these commits are not one landing of the approved change",
    "Squash them into one commit.",
)


def _is_approval(filed: Filed) -> bool:
    return filed.terms.kind == "approve" and not filed.terms.agent
