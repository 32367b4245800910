"""The way from a commit back to the review that brought it."""

from gitreview.checkout.files import WorkFiles, current_files
from gitreview.checkout.typed_paths import from_root
from gitreview.git.branches import log, versions
from gitreview.model import views
from gitreview.store import queries
from gitreview.store.index.database import Index
from gitreview.store.queries import Summary
from gitreview.workflow.core import active, to_view
from gitreview.workflow.core.context import Context

_MOST_COMMITS = 20


def of_revision(ctx: Context, revision: str) -> views.Review | None:
    return next(iter(_of_commits(ctx, [ctx.repo.commit(revision)])), None)


def of_lines(
    ctx: Context, given: str, lines: tuple[int, int] | None, at: str | None
) -> list[views.Review]:
    if not ctx.store.query(Index.requested):
        return []
    files = current_files(ctx, at)
    commit = None if isinstance(files, WorkFiles) else files.commit
    blamed = log.last_to_change(ctx.repo, commit, from_root(ctx, given, files.commit), lines)
    return _of_commits(ctx, blamed[:_MOST_COMMITS])


def _of_commits(ctx: Context, commits: list[str]) -> list[views.Review]:
    found = {review.id: review for commit in commits if (review := _review_of(ctx, commit))}
    current = active.of_checkout(ctx).id
    return [to_view.review(review, review.id == current) for review in found.values()]


def _review_of(ctx: Context, commit: str) -> Summary | None:
    """The first merge that holds the commit and whose target did not, else the first request."""
    later = {id: n for n, id in enumerate(log.descendants(ctx.repo, commit, versions.PREFIX))}
    found = []
    for review in queries.summaries(ctx.store, queries.candidates(ctx.store, "commit", later)):
        request, merge = review.request, review.merged
        if merge and merge.commit in later and merge.onto not in later:
            found.append((0, later[merge.commit], review))
        elif request and not {request.base, request.after, merge and merge.onto} & later.keys():
            # A commit of its branch, perhaps as that was before a rebase or a squash.
            found.append((1, later.get(request.head, len(later)), review))
    return min(found, key=lambda each: each[:2])[2] if found else None
