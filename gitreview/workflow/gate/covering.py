"""What a statement's change makes of a branch, and whether it has landed there before."""

from functools import cache
from itertools import pairwise

from gitreview.git.branches.ancestry import FirstParents
from gitreview.git.repository import Repository
from gitreview.git.trees.merging import merge_trees
from gitreview.workflow.gate.rules.statements import Terms


class Changes:
    """Each answer is worked out once. All trees are given by their ids."""

    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._objects = repo.objects
        self.paths = cache(self._paths)
        self.tree = cache(self._tree)
        self._merge = cache(self._merged)

    def _tree(self, id: str) -> str:
        return self._objects.tree_id(id) or id

    def _paths(self, old: str, new: str) -> frozenset[bytes]:
        pairs = self._objects.differences(old, new)
        return frozenset(entry.path for pair in pairs for entry in pair if entry)

    def result(self, terms: Terms, onto: str) -> str | None:
        """The tree that a clean merge gives. None for a conflict, or if the code is not here."""
        base, tree = self.tree(terms.base), self.tree(terms.tree)
        return tree if base == onto else self._merge(base, onto, tree)

    def _merged(self, base: str, onto: str, tree: str) -> str | None:
        if not (self._objects.tree_id(base) and self._objects.tree_id(tree)):
            return None
        return merge_trees(self._repo, base, onto, tree, keep=False).tree

    def may_touch(self, terms: Terms, onto: str, paths: frozenset[bytes]) -> bool:
        """False only if merging the change cannot alter all of these paths. It saves a merge.

        A path that the change leaves alone is altered only as the new name of one that it touches.
        """
        own = self.paths(terms.base, terms.tree)
        return not any(self._objects.entry(terms.base, path) for path in paths - own) and (
            paths <= own or self._is_renamed(terms, onto)
        )

    def _is_renamed(self, terms: Terms, onto: str) -> bool:
        entry, own = self._objects.entry, self.paths(terms.base, terms.tree)
        return any(entry(terms.base, path) and not entry(onto, path) for path in own)

    def is_spent(self, terms: Terms, line: FirstParents, number: int) -> bool:
        """Whether the branch has had the change since the statement was made."""
        trees = [commit.tree for commit in line.since(terms.tip, number)]
        for step, (before, after) in enumerate(pairwise(trees), 1):
            touched = self.paths(before, after) & self.paths(terms.base, terms.tree)
            if not (touched or self._is_renamed(terms, before)):
                continue
            # It was there already, or landed from here, or this commit completed it.
            if (
                self.result(terms, before) in trees[step - 1 :]
                or self.result(terms, after) == after
            ):
                return True
        return len(trees) > 1 and not self.paths(terms.base, terms.tree)
