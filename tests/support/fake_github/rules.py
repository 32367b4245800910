"""What GitHub accepts and refuses when a client writes, through either API."""

from typing import NamedTuple

from .messages import Refusal, invalid, not_found

LONGEST_BODY = 65536
VERDICTS = {"COMMENT": "COMMENTED", "APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED"}
OWN_PULL = {
    "APPROVE": "Can not approve your own pull request",
    "REQUEST_CHANGES": "Can not request changes on your own pull request",
}


class Draft(NamedTuple):
    """A thread that a client asks for."""

    body: str
    path: str | None
    line: int | None
    side: str | None
    start_line: int | None
    start_side: str | None
    whole_file: bool = False


def check_body(body, required=True):
    if required and not (body or "").strip():
        message = "Body can't be blank"
    elif len(body or "") > LONGEST_BODY:
        message = f"Body is too long (maximum is {LONGEST_BODY} characters)"
    else:
        return
    raise Refusal(message, errors=invalid("Comment", "body", message))


def check_commit(pull, commit):
    if commit != pull.head_oid and commit not in pull.commits():
        raise Refusal("Start commit oid is not part of the pull request")


def check_verdict(pull, user, event, has_content):
    if event not in VERDICTS:
        raise Refusal(f"A review cannot be submitted as {event}")
    if user is pull.user and event in OWN_PULL:
        raise Refusal(OWN_PULL[event])
    if event != "APPROVE" and not has_content:
        raise Refusal("You need to leave a comment")


def check_no_draft(pull, user):
    if pull.pending_review(user):
        message = "user_id can only have one pending review per pull request"
        raise Refusal(message, errors=invalid("PullRequestReview", "user_id", message))


def check_pending(review, user):
    if review is None or not review.pending or review.user is not user:
        raise Refusal("The review is not a pending review")


def misplaced(pull, commit, draft):
    """Why the diff has no room for this thread, or None."""
    file = pull.files(commit).get(draft.path)
    if file is None:
        return "Path could not be resolved"
    if draft.whole_file:
        return None
    side = draft.side or "RIGHT"
    end = file.locate(side, draft.line)
    if end is None or side not in ("LEFT", "RIGHT"):
        return "Line could not be resolved"
    if draft.start_line is not None:
        start = file.locate(draft.start_side or side, draft.start_line)
        if start is None or start[0] != end[0]:
            return (
                "Pull request review thread start line must be part of the same hunk as the line."
            )
        if start >= end:
            return "Pull request review thread start line must precede the end line."
    return None


def plant(review, draft):
    line, start = (None, None) if draft.whole_file else (draft.line, draft.start_line)
    return review.pull.add_thread(
        review.user,
        draft.path,
        line,
        draft.body,
        start_line=start,
        side=draft.side or "RIGHT",
        start_side=draft.start_side,
        review=review,
    )


def create_review(pull, user, event, body, commit, drafts):
    """All of it or nothing. Without an event the review stays pending."""
    if pull.pending_review(user):
        raise Refusal("User can only have one pending review per pull request")
    commit = commit or pull.head_oid
    check_commit(pull, commit)
    check_body(body, required=False)
    if event:
        check_verdict(pull, user, event, body or drafts)
    for draft in drafts:
        check_body(draft.body)
        if reason := misplaced(pull, commit, draft):
            if pull.hub.refused_review_lingers:
                pull.add_review(user, "PENDING", commit=commit)
            raise Refusal(reason)
    review = pull.add_review(user, VERDICTS.get(event, "PENDING"), body or "", commit)
    for draft in drafts:
        plant(review, draft)
    return review


def submit_review(review, user, event, body):
    check_pending(review, user)
    check_commit(review.pull, review.commit)
    check_body(body, required=False)
    check_verdict(review.pull, user, event, body or review.body or review.comments)
    review.submit(VERDICTS[event], body)


def discard_review(review):
    if not review.pending:
        raise Refusal("Can not delete a non-pending pull request review")
    review.delete()


def draft_thread(pull, user, review, draft):
    """Add a thread to a pending review, starting one if need be. It may silently go missing."""
    if review:
        check_pending(review, user)
    check_body(draft.body)
    if draft.whole_file != (draft.line is None):
        raise Refusal("A thread needs a line, unless its subject is a file")
    review = review or pull.pending_review(user)
    commit = review.commit if review else pull.head_oid
    if draft.path not in pull.files(commit):
        raise Refusal("Path could not be resolved")
    review = review or pull.add_review(user, "PENDING", commit=commit)
    mode = pull.hub.outside_diff if misplaced(pull, commit, draft) else "works"
    if mode == "null":
        return None
    thread = plant(review, draft)
    if mode == "hidden":
        pull.threads.remove(thread)
        review.comments.pop()
        del pull.hub.nodes[thread.node_id], pull.hub.nodes[thread.comments[0].node_id]
    return thread


def post_thread(pull, user, commit, draft):
    """A lone comment, public at once."""
    check_no_draft(pull, user)
    check_body(draft.body)
    check_commit(pull, commit)
    if reason := misplaced(pull, commit, draft):
        name = "pull_request_review_thread." + ("path" if reason.startswith("Path") else "line")
        errors = invalid("PullRequestReviewComment", name, "could not be resolved")
        raise Refusal(reason, errors=errors)
    return plant(pull.add_review(user, commit=commit), draft)


def forbidden(user):
    holder = "integration" if user.bot else "personal access token"
    return Refusal(f"Resource not accessible by {holder}", "FORBIDDEN")


def can_write(pull, user):
    return pull.repository.permission(user) == "write"


def can_resolve(pull, user):
    return can_write(pull, user) or (user is pull.user and not user.bot)


def can_change(post, user):
    """Write permission extends to what other people wrote."""
    return post.user is user or can_write(post.pull, user)


def edit(post, user, body):
    if not can_change(post, user):
        raise forbidden(user)
    check_body(body)
    post.edit(body)


def delete(post, user):
    if not can_change(post, user):
        raise forbidden(user)
    post.delete()


def find_repository(hub, user, owner, name):
    repository = hub.repositories.get(f"{owner}/{name}".lower())
    if repository is None or repository.permission(user) == "none":
        raise not_found(f"Could not resolve to a Repository with the name '{owner}/{name}'.")
    return repository


def find_pull(repository, number):
    if number not in repository.pulls:
        raise not_found(f"Could not resolve to a PullRequest with the number of {number}.")
    return repository.pulls[number]
