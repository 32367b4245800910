"""Find the statements that bear on a landing, check them, and put them before the decision."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from gitreview.git import signatures
from gitreview.git.branches.ancestry import Ancestry, FirstParents
from gitreview.git.commits import tree_changes
from gitreview.git.repository import Repository
from gitreview.model import paths
from gitreview.model.errors import RepositoryError
from gitreview.model.views import Finding
from gitreview.workflow.gate import policies
from gitreview.workflow.gate.covering import Changes
from gitreview.workflow.gate.policies import Protected
from gitreview.workflow.gate.rules import deciding
from gitreview.workflow.gate.rules.deciding import Decision, Evidence, Fit, Landing, Proof
from gitreview.workflow.gate.rules.policy import Policy
from gitreview.workflow.gate.rules.statements import NAMESPACE, VERDICTS, Filed, Terms
from gitreview.workflow.gate.rules.syntax import BadPolicy


class Move(NamedTuple):
    """A protected branch that is to go from one of its commits to a new tree."""

    target: Protected
    line: FirstParents
    number: int
    tree: str | None
    """None if there is no clean merge, and so nothing to cover."""

    @property
    def old_tree(self) -> str:
        return self.line.commits[self.number].tree

    def holds(self, commit: str) -> bool:
        return self.line.holds(self.number, commit)


def keys_for(policy: Policy, email: str) -> tuple[str, ...]:
    return tuple(f"{signer.options} {signer.key}".strip() for signer in policy.keys_of(email))


class Gate:
    def __init__(self, repo: Repository, statements: Sequence[Filed], hindsight: bool) -> None:
        """In `hindsight`, the landings have happened, and what was said later does not count."""
        self.repo = repo
        self.ancestry = Ancestry(repo)
        self.changes = Changes(repo)
        self.statements = statements
        self._hindsight = hindsight
        self.vetoes = [each for each in statements if each.terms.kind == "request_changes"]
        self._is_signed_by = cache(signatures.is_signed_by)
        self._index: dict[tuple[str, str], list[Filed]] = defaultdict(list)
        for each in statements:
            for field in ("review", "tip", "base", "commit", "tree"):
                self._index[field, getattr(each.terms, field)].append(each)
            for id in each.terms.replaces:
                self._index["replaces", id].append(each)

    def having(self, field: str, values: Iterable[str]) -> list[Filed]:
        return [each for value in values for each in self._index.get((field, value), ())]

    def proof(self, filed: Filed, policy: Policy) -> Proof:
        if not filed.signature:
            return "unsigned"
        keys = keys_for(policy, filed.terms.signer)
        is_good = keys and self._is_signed_by(keys, NAMESPACE, filed.text, filed.signature)
        return "signed" if is_good else "bad_signature"

    def is_believed(self, filed: Filed, target: Protected) -> bool:
        return not target.rules.signed or self.proof(filed, target.policy) == "signed"

    def result(self, filed: Filed, target: Protected, onto: str) -> str | None:
        try:
            return self.changes.result(filed.terms, onto)
        except RepositoryError:
            # Anyone can file a statement about objects that git chokes on.
            if self.is_believed(filed, target):
                raise
            return None

    def judge(self, move: Move, reviews: Collection[str]) -> Decision:
        """`reviews` are those that the landing is thought to belong to."""
        _, _, policy, rules = move.target
        found = [each for each in self._bearing_on(move, reviews) if self._counts(each, move)]
        fits = {each: self._fit(each, move) for each in found}
        # A veto binds the very tree that it was given on, from whatever base that was seen.
        trees = {move.tree, *(each.terms.tree for each, fit in fits.items() if fit == "covers")}
        evidence = [
            Evidence(
                each.id,
                each.terms,
                self.proof(each, policy) if rules.signed else "unsigned",
                "base" if fit == "content" and _is_veto_of(each.terms, trees) else fit,
            )
            for each, fit in fits.items()
        ]
        landing = Landing(frozenset(reviews), self._owners(move), self._authors(move, evidence))
        decision = deciding.decide(policy, rules, landing, evidence)
        earlier = [each for each in evidence if move.holds(each.terms.tip)]
        if not decision.reasons and len(earlier) < len(evidence):
            # What passes now must pass `verify` later, which leaves the others out.
            decision = deciding.decide(policy, rules, landing, earlier)
        return decision._replace(reasons=[*decision.reasons, *self._unreadable(move.tree)])

    def _counts(self, filed: Filed, move: Move) -> bool:
        sent = (each for each in filed.postscripts if self.is_believed(each, move.target))
        return not self._hindsight or all(move.holds(each.terms.tip) for each in (filed, *sent))

    def _bearing_on(self, move: Move, reviews: Collection[str]) -> list[Filed]:
        """Those of its reviews and of the same content, and whatever replaces or lifts one."""
        found = dict.fromkeys(self.having("tree", filter(None, [move.tree])))
        found |= dict.fromkeys(self.having("review", reviews))
        found |= dict.fromkeys(self.vetoes_of(move))
        size = 0
        while size != (size := len(found)):
            terms = [each.terms for each in found]
            found |= dict.fromkeys(self.having("tree", {each.tree for each in terms}))
            found |= dict.fromkeys(self.having("review", {each.review for each in terms}))
            found |= dict.fromkeys(self.having("replaces", {each.id for each in found}))
        return list(found)

    def vetoes_of(self, move: Move) -> Iterator[Filed]:
        """Those on the same content, in whichever review."""
        if move.tree is None:
            return
        changed = self.changes.paths(move.old_tree, move.tree)
        for veto in self.vetoes:
            if (
                self._counts(veto, move)
                and self.changes.may_touch(veto.terms, move.old_tree, changed)
                and self.is_believed(veto, move.target)
                and not self.is_taken_back(veto, move.target, move.holds)
                and self.result(veto, move.target, move.old_tree) == move.tree
            ):
                yield veto

    def is_taken_back(
        self, veto: Filed, target: Protected, is_in_time: Callable[[str], bool] = bool
    ) -> bool:
        """The decision would see this too. Most vetoes end so, and are not worth a merge."""
        person = target.policy.person
        return any(
            later.terms.kind in VERDICTS
            and not later.terms.agent
            and person(later.terms.signer) == person(veto.terms.signer)
            and is_in_time(later.terms.tip)
            and self.is_believed(later, target)
            for later in self.having("replaces", [veto.id])
        )

    def _fit(self, filed: Filed, move: Move) -> Fit:
        terms = filed.terms
        if move.tree is None or self.result(filed, move.target, move.old_tree) != move.tree:
            return "content"
        if terms.target not in ("", move.target.branch):
            return "target"
        if not move.holds(terms.base):
            return "base"
        is_spent = move.holds(terms.tip) and self.changes.is_spent(terms, move.line, move.number)
        return "spent" if is_spent else "covers"

    def _owners(self, move: Move) -> dict[str, tuple[str, ...]]:
        if not (move.target.rules.code_owners and move.tree):
            return {}
        owners = policies.owners_in(self.repo, move.target.tip)
        pairs = tree_changes(self.ancestry.git, move.old_tree, move.tree)
        names = {entry.path for pair in pairs for entry in pair if entry}
        return {paths.from_bytes(name): owners.of(name.decode(errors="replace")) for name in names}

    def _authors(self, move: Move, evidence: Iterable[Evidence]) -> set[str]:
        """Of the commits that were approved, since a squash is made in the merger's name."""
        if move.target.rules.signed:
            return set()
        spans = {(e.terms.base, e.terms.commit) for e in evidence if e.fit == "covers"}
        here = (span for span in spans if self.repo.objects.is_commit(span[1]))
        return {author for span in here for author in self.ancestry.authors(*span)}

    def _unreadable(self, tree: str | None) -> Iterator[Finding]:
        try:
            if tree:
                policies.check_readable(self.repo, tree)
        except BadPolicy as error:
            message = f"it would leave the policy unreadable: {error.message}"
            yield deciding.reason(error.code, message, error.hint)


def _is_veto_of(terms: Terms, trees: Collection[str | None]) -> bool:
    return terms.kind == "request_changes" and terms.tree in trees
