"""Fold a review's request, and say where each of its reviewers stands."""

from collections.abc import Sequence

from gitreview.model.events import Entry, Request, Retarget, Submit
from gitreview.model.state import RequestState, Reviewer, ReviewState


def fold_request(review: ReviewState, entries: Sequence[Entry]) -> None:
    """Give a review, whose rounds are known, the request that its own events make."""
    # A purge stores a version again under the same id.
    made = {e.event.request: e.event for e in entries if isinstance(e.event, Request)}
    if not made:
        return
    for event in made.values():
        # A forge tells of a new title or reviewer too, which is no new version of the code.
        if not (event.origin and any(event.head == known.head for known in review.versions)):
            review.versions.append(event)
    events = list(made.values())
    own = [event for event in events if event.origin is None]
    pulled = [event for event in events if event.origin]
    latest = events[-1]
    version = next(each for each in reversed(review.versions) if each.head == latest.head)
    review.emails = {k.lower(): v.lower() for e in pulled for k, v in (e.emails or {}).items()}
    names = (name.lower() for each in (*own[-1:], *pulled[-1:]) for name in each.reviewers)
    asked = dict.fromkeys(review.emails.get(name, name) for name in names)
    # Nor does a forge know of stacks.
    stacked = own[-1] if own and own[-1].target == latest.target else latest
    request = review.request = RequestState(
        author=own[0].author if own else latest.author,
        title=latest.title,
        body=latest.body,
        target=latest.target,
        branch=(own or events)[-1].branch,
        parent=stacked.parent,
        after=stacked.after,
        asked=tuple(asked),
        reviewers=[],
        head=latest.head,
        base=latest.base,
        version=len(review.versions),
        is_pulled=not own,
    )
    # By parent and not by order: a version may be made by someone who has not heard of the landing.
    moves = {e.event.landed: e.event for e in entries if isinstance(e.event, Retarget)}
    while move := moves.pop(request.parent or "", None):
        request.target, request.parent = move.target, move.parent
        request.after = move.after or request.after
    rounds: dict[str, list[Submit]] = {person: [] for person in asked}
    for round in review.rounds:
        author = round.event.author
        if not (round.private or author.agent or author.bot):
            rounds.setdefault(review.person(author), []).append(round.event)
    rounds.pop(request.author.person, None)
    earlier = {each.head for each in review.versions} - {version.head}
    request.reviewers = [_reviewer(*each, version, earlier) for each in rounds.items()]


def _reviewer(
    person: str, rounds: Sequence[Submit], latest: Request, earlier: set[str]
) -> Reviewer:
    def answers_latest(round: Submit) -> bool:
        if round.origin or (latest.origin and round.head == latest.head):
            # The clock of what was pulled tells only when that was.
            return round.head == latest.head
        return round.clock > latest.clock and round.head not in earlier

    if not rounds:
        return Reviewer(person, "pending")
    standing = next((round for round in reversed(rounds) if round.verdict != "comment"), None)
    has_seen = answers_latest(rounds[-1])
    if standing is None or standing.verdict == "dismissed":
        return Reviewer(person, "commented", has_seen)
    if standing.verdict == "request_changes":
        return Reviewer(person, "changes_requested", has_seen)
    is_same = standing.head == latest.head or (latest.patch and standing.patch == latest.patch)
    if is_same or answers_latest(standing):
        return Reviewer(person, "approved", True)
    return Reviewer(person, "stale", has_seen)
