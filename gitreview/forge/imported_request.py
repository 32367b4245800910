"""State a pull request's title, author, reviewers and head as its review's request, and its end."""

from msgspec.structs import replace

from gitreview.forge import wording
from gitreview.forge.ledger import Ledger
from gitreview.forge.protocol import Forge
from gitreview.forge.snapshot import Snapshot
from gitreview.git.repository import Repository
from gitreview.model import events, limits
from gitreview.model.events import Author
from gitreview.model.ids import derived_id
from gitreview.model.state import RequestState
from gitreview.workflow.core.writer import Writer
from gitreview.workflow.gate import policies

_TITLE_CHARS = 1_000


def if_changed(
    forge: Forge, snapshot: Snapshot, ledger: Ledger, writer: Writer, repo: Repository
) -> events.Request | None:
    """The event to write, unless the last one that was pulled says the same."""
    request, last = forge.request, ledger.request
    login = request.login or "ghost"
    rounds = [r for r in snapshot.reviews if r.login and not (r.is_pending or r.is_bot)]
    # A forge takes people off its list once they have answered.
    answered = (r.login or "" for r in rounds if r.verdict != "comment")
    reviewers = sorted({*request.reviewers, *answered} - {login})
    mine = [login if request.is_mine else None, request.me, *(r.login for r in rounds if r.is_mine)]
    people = dict.fromkeys(filter(None, mine), writer.author.email) | ledger.people
    if (own := ledger.review.request) and not own.is_pulled:
        # Or someone who is asked both here and there would be listed twice.
        asked = {name: email for email, name in logins_of(repo, own).items()}
        people = {name: asked[name.lower()] for name in reviewers if name.lower() in asked} | people
    comments = (comment for thread in snapshot.threads for comment in thread.public_comments)
    involved = {login, *reviewers, *(each.login or "" for each in (*rounds, *comments))}
    emails = {name: people[name] for name in sorted(involved) if people.get(name)}
    # A stranger's branch may be called `main`, or like one of ours.
    is_fork = (request.head_repository or "").lower() != forge.pull.repository.lower()
    author = Author(login, emails.get(login, ""), login=login)
    event = events.Request(
        **writer.stamp(ledger.review.pull_review or ledger.review.id, author=author),
        request="",
        title=request.title[:_TITLE_CHARS],
        body=wording.cut(wording.unmarked(request.body)),
        reviewers=tuple(reviewers),
        emails=emails or None,
        target=request.base_branch[: limits.NAME_CHARS],
        branch=(forge.pull.name if is_fork else request.head_branch)[: limits.NAME_CHARS],
        head=request.head,
        base=request.base,
    )
    key = f"request/{request.id}"
    # By its id, which outlives a purge of its text.
    if last and last.origin and last.request == _id(event, ledger.origin(key, last.origin.version)):
        return None
    origin = ledger.origin(key, ledger.request_version + 1)
    return replace(event, origin=origin, request=_id(event, origin))


def logins_of(repo: Repository, request: RequestState) -> dict[str, str | None]:
    """By the email of each reviewer, as the target's policy gives them."""
    # The pull request may be the one that mends it.
    policy = policies.readable_policy(repo, request.target)
    return {email: policy.login_of(email) if policy else None for email in request.asked}


def news_in(
    new: events.Request, last: events.Request, snapshot: Snapshot, repo: Repository
) -> list[str]:
    """What differs. The caller's own push is no news, and a verdict is counted by itself."""
    answered = {review.login for review in snapshot.reviews}
    differs = {
        "code": new.head not in (last.head, *repo.head.branches.values()),
        "title": new.title != last.title,
        "description": new.body != last.body,
        "target": new.target != last.target,
        "reviewers": bool((set(new.reviewers) ^ set(last.reviewers)) - answered),
    }
    return [name for name, is_new in differs.items() if is_new]


def change_of_state(forge: Forge, ledger: Ledger, writer: Writer) -> events.Event | None:
    """The event that closes or reopens the review, if the pull request has been."""
    request, review, last = forge.request, ledger.review, ledger.state
    commit = request.merge_commit if request.state == "merged" else None
    # An earlier release closed the review without saying what it was merged as.
    is_untold = commit and not ledger.has_merge and review.phase == "closed"
    if request.state == last.id and not is_untold:
        return None
    stamp = writer.stamp(review.pull_review or review.id, author=Author(forge.name, bot=True))
    origin = ledger.origin(request.state, last.version + 1)
    if request.state == "open":
        return events.ReopenReview(**stamp, origin=origin)
    seen = tuple(t.id for t in review.threads if not (t.resolved or t.private or t.opening.origin))
    merged = events.Merge(commit, head=request.head) if commit else None
    return events.CloseReview(
        **stamp, origin=origin, threads=seen, reason=request.state, merged=merged
    )


def _id(event: events.Request, origin: events.Origin) -> str:
    """From all that it says but the base, which moves with every commit to the target."""
    place = origin.system, origin.host, origin.id, str(origin.version)
    emails = (f"{login} {email}" for login, email in sorted((event.emails or {}).items()))
    texts = event.title, event.body, event.author.name, event.target, event.branch, event.head
    return derived_id("q", "origin", *place, *texts, *event.reviewers, *emails)
