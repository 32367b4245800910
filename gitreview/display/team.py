"""How a request stands, and what is about to be pushed."""

from collections.abc import Sequence
from shlex import quote

from gitreview.display.words import REVIEWER_STATES, VERDICTS, count
from gitreview.model import views
from gitreview.model.errors import first_few
from gitreview.model.requests import MergeMethod

MERGE_METHODS: dict[MergeMethod | None, tuple[str, str]] = {
    None: ("Merge", "Fast-forward if possible, and else make a merge commit"),
    "squash": ("Squash", "Make one commit of it"),
    "rebase": ("Rebase", "Replay each commit"),
    "no-ff": ("Merge commit", "Always make one"),
}
AFTER_A_PUSH = "Others see it only after a push."
UNPUSHED = "Others have not seen all that you wrote"


def stack(names: Sequence[str]) -> str:
    return f"stack: {' → '.join(names)}"


def drift(status: views.Status) -> str | None:
    """How the branch differs from what is checked out, or from what was requested."""
    if status.remote_head:
        return f"The remote's branch has moved, to {status.remote_head[:7]}."
    if status.unrequested and status.review and status.review.request:
        return f"The branch has changed since version {status.review.request.version}."
    return None


def is_ready(status: views.Status) -> bool:
    """Whether to suggest a merge. The merge itself asks the gate."""
    verdicts = {round.verdict for round in status.verdicts if not round.stale}
    is_approved = verdicts == {"approve"} if status.gate is None else not status.gate
    return is_approved and not status.held_up


def verdict(round: views.Round) -> str:
    return REVIEWER_STATES["stale"] if round.stale else VERDICTS[round.verdict]


def dismissal(lifted: views.Dismissal) -> str:
    return f"dismissed the request for changes by {lifted.dismissed}"


def without_verdict(status: views.Status) -> list[views.Reviewer]:
    request = status.review.request if status.review else None
    answered = {round.email.lower() for round in status.verdicts if not round.agent}
    return [each for each in (request.reviewers if request else ()) if each.email not in answered]


def usual_reviewers(earlier: views.Request | None) -> str:
    """Who is asked if nobody is named."""
    if earlier and earlier.reviewers:
        return "The same as before"
    return "Anyone or, under a policy, the files' owners"


def message(earlier: views.Request | None) -> str:
    return f"{earlier.title}\n\n{earlier.body}".strip() if earlier else ""


def pushed_by_request(branch: str, remote: str | None, left_out: Sequence[str] = ()) -> str:
    rest = f"\nUncommitted work is left out: {first_few(left_out, 3)}" if left_out else ""
    if remote is None:
        return f"Nothing will be pushed, as there is no remote.{rest}"
    return f"This pushes branch '{branch}' and all shared reviews to {remote}.{rest}"


def pushed_by_merge(target: str, remote: str | None) -> str:
    if remote is None:
        return f"This moves '{target}' here and closes the review. There is no remote to push to."
    return f"This pushes '{target}' and all shared reviews to {remote}, and closes the review."


def requested(review: views.Requested) -> str:
    request = review.request
    assert request
    whom = ", ".join(each.email for each in request.reviewers) or "anyone"
    verb = "review" if request.version == 1 else "look again at"
    pushed = f"Pushed to {review.remote}." if review.remote else "Nothing was pushed."
    return f"Asked {whom} to {verb} '{review.name}', for {request.target}. {pushed}"


def merged(result: views.Merged) -> str:
    pushed = "and pushed it" if result.pushed else "and pushed nothing"
    return f"Merged '{result.review}' into {result.target} as {result.commit[:7]}, {pushed}."


def submitted(result: views.Submission) -> str:
    round = result.round
    parts = [f"Submitted: you {VERDICTS[round.verdict]}."]
    if round.comments:
        parts.append(f"{count(len(round.comments), 'draft')} published.")
    if round.private:
        parts.append("It is private: it stays in this clone.")
    if result.held_back:
        parts.append(
            f"Drafts stay private until `git review publish {' '.join(result.held_back)}`."
        )
    if result.uncommitted and round.verdict == "approve":
        parts.append(f"That includes {count(len(result.uncommitted), 'uncommitted file')}.")
    if result.changed_since_diff:
        parts.append("The code has changed since you looked.")
    if result.awaited:
        parts.append(AFTER_A_PUSH)
    if result.linked:
        parts.append(to_the_pull_request(result.linked))
    return " ".join(parts)


def on_review(command: str, review: views.Review) -> str:
    """A command as it must be typed to work on this review."""
    return command if review.active else f"{command} --review {quote(review.name)}"


def to_the_pull_request(review: views.Review) -> str:
    return f"`git review {on_review('pr sync', review)}` sends it to the pull request."


def pushed(result: views.Exchange) -> str:
    return f"Pushed {count(result.sent, 'event')} to {result.remote}."
