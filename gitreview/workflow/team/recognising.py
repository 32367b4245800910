"""Recognise requests' work among the commits of their target."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from gitreview.git.branches import log
from gitreview.git.branches.likeness import Span, alike
from gitreview.git.repository import Repository
from gitreview.git.trees.merging import merge_trees
from gitreview.model.events import Merge

# A squash or rebase further back than this is not looked for, as each commit must be compared.
_MOST_COMPARED = 2_000
_MOST_TRIED = 8
_SQUASHED = "Squashed commit of the following:"


class Sought(NamedTuple):
    review: str
    base: str
    heads: tuple[str, ...]
    """The requested commit, then later tips of its branch."""
    floor: str
    """The work is known not to be in this commit."""


def recognise(repo: Repository, tip: str, wanted: Sequence[Sought]) -> dict[str, Merge]:
    floors = sorted({sought.floor for sought in wanted})
    floor = repo.git.answer("merge-base", "--octopus", tip, *floors)
    parents = log.parents(repo, tip, *filter(None, [floor]))
    chain = log.first_parents(tip, parents)
    brought = _brought_by(chain, parents)
    found = {}
    for sought in wanted:
        if head := _held(repo, sought, brought):
            commit, onto = brought[head]
            base = sought.base if sought.heads[0] in brought else onto
            found[sought.review] = Merge(commit, base if commit == head else onto, head)
    steps = [(old, new) for new, old in pairwise(chain[: _MOST_COMPARED + 1])]
    rest = [sought for sought in wanted if sought.review not in found]
    return found | (dict(_rewritten(repo, rest, steps[::-1])) if rest and steps else {})


def _brought_by(chain: list[str], parents: dict[str, list[str]]) -> dict[str, tuple[str, str]]:
    """For each commit, the step of the target that brought it, as its new tip and its old one."""
    brought = {}
    for new, old in reversed(list(pairwise(chain))):
        queue = [new]
        while queue:
            if (commit := queue.pop()) in parents and commit not in brought:
                brought[commit] = new, old
                queue += parents[commit]
    return brought


def _held(repo: Repository, sought: Sought, brought: dict[str, tuple[str, str]]) -> str | None:
    """The head that the target holds as it is."""
    requested, *later = sought.heads
    if requested in brought:
        fixed = (head for head in reversed(later) if _adds_fixes(repo, requested, head, brought))
        return next(fixed, requested)
    for head in (head for head in later if head in brought):
        # Not any tip will do: the branch may have been reset to the target and begun again.
        then, now = log.commit(repo, requested), log.commit(repo, head)
        if (then.author, then.written, then.subject) == (now.author, now.written, now.subject):
            return head
    return None


def _adds_fixes(
    repo: Repository, requested: str, head: str, brought: dict[str, tuple[str, str]]
) -> bool:
    """Whether a later tip landed with the requested one, and is not just the target pulled in."""
    if head not in brought or not repo.is_ancestor(requested, head):
        return False
    if brought[requested][0] != requested:
        return brought[head] == brought[requested] and brought[head][0] != head
    return len({each.author for each in log.commits(repo, head, "--not", f"{requested}^@")}) == 1


def _rewritten(
    repo: Repository, wanted: Sequence[Sought], steps: list[Span]
) -> Iterator[tuple[str, Merge]]:
    """A squash makes the whole change in one step, and a rebase ends with the last commit's."""
    heads = {head for sought in wanted for head in sought.heads}
    last = {c.id: (c.parents[0], c.id) for c in log.commits(repo, "--no-walk", *heads) if c.parents}
    whole = {(sought, head): _whole(repo, sought, head, steps) for sought, head in _each(wanted)}
    matches = alike(repo, {*last.values(), *whole.values()}, steps)
    named = _named_in_messages(repo, steps)
    for sought in wanted:
        for head in reversed(sought.heads):
            span = whole[sought, head]
            # A squash may hold fixes that this clone never saw, as their branch is deleted.
            squashes = [like.span for like in matches.get(span, ())][:_MOST_TRIED]
            squashes += filter(None, [named.get(head)])
            ends = [like.span for like in matches.get(last.get(head, span), ()) if like.is_exact]
            signs = *squashes, named.get(sought.review), *ends[:_MOST_TRIED]
            if merge := _confirmed(repo, span, squashes, list(dict.fromkeys(filter(None, signs)))):
                yield sought.review, merge
                break


def _each(wanted: Sequence[Sought]) -> Iterator[tuple[Sought, str]]:
    return ((sought, head) for sought in wanted for head in sought.heads)


def _whole(repo: Repository, sought: Sought, head: str, steps: list[Span]) -> Span:
    if head == sought.heads[0]:
        return sought.base, head
    return repo.merge_base(head, sought.base, steps[-1][1]) or sought.base, head


def _named_in_messages(repo: Repository, steps: list[Span]) -> dict[str, Span]:
    """The last step to name each review in a trailer, or each commit as `merge --squash` does."""
    named = "--grep=^Review: ", f"--grep=^{_SQUASHED}", "--basic-regexp"
    found = {}
    for commit in log.commits(repo, "--first-parent", *named, steps[-1][1], f"^{steps[0][0]}"):
        starts = "Review|commit" if _SQUASHED in commit.message else "Review"
        for name in re.findall(rf"^(?:{starts}):? (\w+)$", commit.message, re.MULTILINE):
            found[name] = (commit.parents or [commit.id])[0], commit.id
    return found


def _confirmed(
    repo: Repository, work: Span, squashes: list[Span], signs: list[Span]
) -> Merge | None:
    """The first step after which merging the work again would change nothing."""
    base, head = work
    for old, new in signs:
        if base == head or repo.is_ancestor(new, base):
            continue
        again = merge_trees(repo, base, new, head, keep=False)
        if again.tree == repo.objects.tree_id(new) or (again.conflicts and (old, new) in squashes):
            own = log.commits(repo, "--no-merges", head, f"^{base}")
            subjects = (log.commit(repo, commit).subject for commit in (new, head))
            is_rebase = (old, new) not in squashes and len(set(subjects)) == 1
            return Merge(new, repo.find_commit(f"{new}~{len(own)}") if is_rebase else old, head)
    return None
