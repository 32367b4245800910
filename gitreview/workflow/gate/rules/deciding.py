"""The decision, for `check`, `merge`, the hook and `verify` alike."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import Literal, NamedTuple

from msgspec.structs import replace

from gitreview.model.errors import first_few
from gitreview.model.views import Finding
from gitreview.workflow.gate.rules.policy import Policy, Rules
from gitreview.workflow.gate.rules.statements import VERDICTS, Terms

Proof = Literal["signed", "unsigned", "bad_signature"]
# It covers the landing, or the first reason why not. Only `content` says that the change differs.
Fit = Literal["covers", "content", "target", "base", "spent"]

REBASE = "Rebase it on the target."
AGAIN = "Its author runs `git review request`, and a reviewer approves again."
_FOR_PEOPLE = ("--approve", "approve again", "review dismiss", "review merge")
_STALE = {
    "content": ("the code has changed since {} approved it", AGAIN),
    "target": ("{} approved it for another target", AGAIN),
    "base": (
        "{} approved it on a base that the target lacks",
        f"{REBASE} {AGAIN}",
    ),
    "spent": ("the approval by {} was spent when this change landed before", AGAIN),
}
_UNPROVED = {
    "unsigned": (
        "the approval by {} is not signed",
        "They set `review.signingKey` to their SSH key, and approve again.",
    ),
    "bad_signature": (
        "the approval by {} is not signed by a key that the policy lists for them",
        "They approve again with a listed key, or `git review policy add` lists theirs first.",
    ),
}


class Evidence(NamedTuple):
    """A statement, with what was found out about it."""

    id: str
    terms: Terms
    proof: Proof
    fit: Fit


class Landing(NamedTuple):
    reviews: Set[str] = frozenset()
    """The reviews that it is known to belong to. Its statements may name more."""
    owners: Mapping[str, Sequence[str]] = {}
    """For each changed path, old or new, its owners as CODEOWNERS names them."""
    authors: Set[str] = frozenset()


class Decision(NamedTuple):
    reasons: list[Finding]
    reviews: Sequence[str] = ()
    requester: str | None = None
    approvers: Sequence[str] = ()
    dismissals: Sequence[tuple[str, str]] = ()
    """Whose veto was lifted, and by whom."""
    stale: Set[str] = frozenset()
    """The rounds whose approval does not cover it."""


def reason(code: str, message: str, hint: str) -> Finding:
    return Finding(code, "error", message, hint)


def for_anyone(finding: Finding, instead: str) -> Finding:
    """With another hint, if its own would tell an agent how to approve, dismiss or merge."""
    is_for_people = any(words in finding.hint for words in _FOR_PEOPLE)
    return replace(finding, hint=instead) if is_for_people else finding


def decide(
    policy: Policy, rules: Rules, landing: Landing, evidence: Sequence[Evidence]
) -> Decision:
    """The landing passes if there is no reason."""

    def who(each: Evidence) -> str:
        return policy.person(each.terms.signer)

    believed = [each for each in evidence if each.proof == "signed" or not rules.signed]
    # An agent may ask in its person's name. Nothing else that it says counts.
    requests = [each for each in believed if each.terms.kind == "request"]
    verdicts = _standing(policy, believed)
    asking = [each for each in requests if each.fit == "covers"]
    approvals = [each for each in verdicts if each.terms.kind == "approve" and each.fit == "covers"]
    reviews = [*dict.fromkeys([*(e.terms.review for e in approvals + asking), *landing.reviews])]

    requesters = {
        who(each)
        for each in requests
        if each.terms.review in reviews or each.fit not in ("content", "spent")
    }
    own = requesters if rules.signed else requesters | set(map(policy.person, landing.authors))
    approved = set(map(who, approvals))
    approvers = approved if rules.self_approval else approved - own

    reasons: list[Finding] = []
    if len(approvers) < rules.approvals:
        in_vain = [each for each in _standing(policy, evidence) if who(each) not in approved]
        reasons += _too_few(policy, rules, approvers, approved, in_vain)
    if rules.signed and not (rules.self_approval or asking):
        reasons.append(_no_request(requests))
    reasons += _lacking_owners(policy, landing.owners, approvers)

    dismissals = []
    for veto in (each for each in verdicts if each.terms.kind == "request_changes"):
        if veto.terms.review not in reviews and veto.fit == "content":
            continue
        barred = requesters | {who(e) for e in requests if e.terms.review == veto.terms.review}
        lifters = {
            who(each)
            for each in believed
            if each.terms.kind == "dismiss" and not each.terms.agent
            if veto.id in each.terms.replaces
        }
        if lifters - barred:
            dismissals.append((who(veto), min(lifters - barred)))
        else:
            reasons.append(_veto(who(veto)))
    return Decision(
        list(dict.fromkeys(reasons)),
        reviews,
        next(map(who, asking), None),
        sorted(approvers),
        sorted(set(dismissals)),
        {e.terms.subject for e in verdicts if e.terms.kind == "approve" and e.fit != "covers"},
    )


def _standing(policy: Policy, evidence: Iterable[Evidence]) -> list[Evidence]:
    """People's verdicts, less those that the same person has replaced."""
    verdicts = [
        (policy.person(each.terms.signer), each)
        for each in evidence
        if each.terms.kind in VERDICTS and not each.terms.agent
    ]
    replaced = {(person, id) for person, each in verdicts for id in each.terms.replaces}
    return [each for person, each in verdicts if (person, each.id) not in replaced]


def _too_few(
    policy: Policy, rules: Rules, approvers: Set[str], approved: Set[str], others: list[Evidence]
) -> Iterator[Finding]:
    """Say why each approval fell short, and that there are too few if mending those will not do."""
    in_vain: dict[str, set[str]] = defaultdict(set)
    for each in (each for each in others if each.terms.kind == "approve"):
        cause = each.proof if rules.signed and each.proof != "signed" else each.fit
        if cause != "covers":
            in_vain[cause].add(policy.person(each.terms.signer))
    for why, people in sorted(in_vain.items()):
        message, hint = (_UNPROVED | _STALE)[why]
        code = why if why in _UNPROVED else "stale_approval"
        yield reason(code, message.format(", ".join(sorted(people))), hint)
    if len(approved) >= rules.approvals:
        message = f"{', '.join(sorted(approved - approvers))} cannot approve their own change"
        yield reason("self_approval", message, "Someone else runs `git review submit --approve`.")
    elif len(set(approvers).union(*in_vain.values())) < rules.approvals:
        message = f"too few people have approved: {len(approvers)} of {rules.approvals}"
        yield reason("no_approval", message, "A reviewer runs `git review submit --approve`.")


def _no_request(requests: Iterable[Evidence]) -> Finding:
    if any(each.fit == "base" for each in requests):
        message = "it was requested on a base that the target lacks, as after a parent's squash"
        return reason("no_request", message, _STALE["base"][1])
    message = "nobody whom the policy lists has signed a request for this content"
    return reason("no_request", message, "Its author runs `git review request`.")


def _lacking_owners(
    policy: Policy, owners: Mapping[str, Sequence[str]], approvers: Set[str]
) -> Iterator[Finding]:
    by_owners: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for path, names in sorted(owners.items()):
        by_owners[tuple(names)].append(path)
    for names, paths in by_owners.items():
        if names and not any(policy.named(name) & approvers for name in names):
            message = f"no owner of {first_few(paths, 3)} has approved: {' '.join(names)}"
            yield reason("owner_approval", message, "An owner runs `git review submit --approve`.")


def _veto(person: str) -> Finding:
    hint = (
        "They lift this with `git review submit --approve`, or someone who did not request the "
        f"review does with `git review dismiss {person} -m REASON`."
    )
    return reason("changes_requested", f"{person} requested changes", hint)
