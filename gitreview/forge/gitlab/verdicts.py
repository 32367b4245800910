"""Who has given which verdict on a merge request.

The list of approvals says whose approval stands. System notes, where there are any, add the
history and the requests for changes.
"""

from collections.abc import Collection, Sequence
from datetime import datetime

from gitreview.forge.gitlab import wire
from gitreview.forge.gitlab.reading import Reader
from gitreview.forge.snapshot import Review
from gitreview.model.events import StoredVerdict

_VERDICTS: dict[str, StoredVerdict] = {
    "approved this merge request": "approve",
    "requested changes": "request_changes",
}


def notes_in(discussions: Sequence[wire.Discussion]) -> list[wire.Note]:
    notes = (n for each in discussions for n in each.notes if n.system and n.body in _VERDICTS)
    return sorted(notes, key=lambda note: note.id)


def recorded(
    reader: Reader, notes: Sequence[wire.Note], versions: Sequence[wire.Version]
) -> list[Review]:
    return [reader.verdict(n, _VERDICTS[n.body], _head_at(n.created_at, versions)) for n in notes]


def unrecorded(
    reader: Reader,
    approvals: Sequence[wire.Approval],
    reviews: Sequence[Review],
    versions: Sequence[wire.Version],
) -> list[Review]:
    """The approvals for which no note stands."""
    latest = {review.login: review for review in reviews if review.verdict != "comment"}
    found = []
    for approval in approvals:
        last, at = latest.get(approval.user.username), approval.approved_at
        commit = _head_at(at, versions) if at else None
        is_newer = last and at and at > last.created and commit not in (None, last.commit)
        if last is None or last.verdict != "approve" or is_newer:
            found.append(reader.approval(approval, commit))
    return found


def _head_at(time: datetime, versions: Sequence[wire.Version]) -> str | None:
    """The versions come newest first."""
    earlier = (version for version in versions if version.created_at <= time)
    return next(earlier, versions[-1]).head_commit_sha if versions else None


def joined(
    summaries: list[Review], verdicts: list[Review], approvers: Collection[str] | None
) -> list[Review]:
    def what(review: Review) -> tuple[str | None, str, str | None]:
        return review.login, review.verdict, review.commit

    approved = {r.login for r in verdicts if r.verdict == "approve"}.union(approvers or ())
    for summary in summaries:
        # Anyone can type what a summary ends with, so GitLab itself must know of an approval.
        if summary.verdict == "approve" and summary.login not in approved:
            summary.verdict = "comment"
    # A summary stands for the system note before it, or for one that GitLab writes a moment later.
    ordered = sorted((*summaries, *verdicts), key=lambda review: review.number or 0)
    own = {summary.id for summary in summaries}
    runs: dict[str | None, list[list[Review]]] = {}
    for review in (review for review in ordered if review.verdict != "comment"):
        theirs = runs.setdefault(review.login, [])
        if not theirs or what(theirs[-1][0]) != what(review):
            theirs.append([])
        theirs[-1].append(review)
    repeats: set[str] = set()
    for login, theirs in runs.items():
        for run in theirs:
            if any(review.id in own for review in run):
                repeats.update(review.id for review in run if review.id not in own)
        # It was revoked, or reset by a push.
        if theirs[-1][0].verdict == "approve" and approvers is not None and login not in approvers:
            for review in theirs[-1]:
                review.verdict = "dismissed"
    return [review for review in ordered if review.id not in repeats]
