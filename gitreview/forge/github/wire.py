"""What we select of GitHub's objects, under the names that the neutral types give it."""

from typing import Any

from msgspec import Struct, field

from gitreview.forge.snapshot import ChangedFile

SIDES = {"old": "LEFT", "new": "RIGHT"}
STATES = {
    "comment": "COMMENTED",
    "approve": "APPROVED",
    "request_changes": "CHANGES_REQUESTED",
    "dismissed": "DISMISSED",
}
_NEUTRAL_WORDS = {theirs: ours for ours, theirs in (SIDES | STATES).items()}

_TEXT = """id number: fullDatabaseId url body created: createdAt edited: lastEditedAt
    is_mine: viewerDidAuthor login: author { login } account: author { __typename }"""
FRAGMENTS = {
    "Page": "PageInfo { hasNextPage endCursor }",
    "Remark": f"IssueComment {{ {_TEXT} }}",
    "Review": f"PullRequestReview {{ {_TEXT} state submittedAt commit {{ oid }} }}",
    "Comment": f"""PullRequestReviewComment {{ {_TEXT} state hunk: diffHunk
        commit: originalCommit {{ oid }} review_id: pullRequestReview {{ id }} }}""",
    "Thread": """PullRequestReviewThread { id path subjectType diffSide startDiffSide line
        start_line: startLine original_line: originalLine original_start_line: originalStartLine
        is_outdated: isOutdated is_resolved: isResolved resolver: resolvedBy { login }
        may_resolve: viewerCanResolve may_unresolve: viewerCanUnresolve
        comments(first: $replies) { pageInfo { ...Page } nodes { ...Comment } } }""",
    "Request": """PullRequest { id url title body state is_mine: viewerDidAuthor
        login: author { login } merge_commit: mergeCommit { oid }
        reviewRequests(first: 100) {
            nodes { requestedReviewer { ... on User { login isViewer } } } }
        base_branch: baseRefName base: baseRefOid head_branch: headRefName head: headRefOid
        changed_files: changedFiles head_repository: headRepository { nameWithOwner } }""",
}


def neutral_fields(node: dict[str, Any]) -> dict[str, Any]:
    """An object of which one field was selected stands for that field. Enums become our words."""
    fields = {
        name: next(iter(value.values())) if isinstance(value, dict) and len(value) == 1 else value
        for name, value in node.items()
    }
    state = str(node.get("state"))
    return fields | {
        "created": node.get("submittedAt") or node.get("created"),
        "is_bot": fields.get("account") and fields["account"] == "Bot",
        "is_pending": state == "PENDING",
        "is_on_file": node.get("subjectType") == "FILE",
        "side": _NEUTRAL_WORDS.get(str(node.get("diffSide")), "new"),
        "start_side": _NEUTRAL_WORDS.get(str(node.get("startDiffSide"))),
        "state": state.lower(),
        "verdict": _NEUTRAL_WORDS.get(state, "comment"),
    }


class User(Struct, rename="camel"):
    login: str | None = None
    is_viewer: bool = False


class ReviewRequest(Struct, rename="camel"):
    requested_reviewer: User | None = None


class PageInfo(Struct, rename="camel"):
    has_next_page: bool
    end_cursor: str | None = None


class Page(Struct, rename="camel"):
    page_info: PageInfo
    nodes: list[dict[str, Any] | None] | None = None


class File(ChangedFile, kw_only=True):
    path: str = field(name="filename")
    old_path: str | None = field(name="previous_filename", default=None)
    status: str
    additions: int
    deletions: int
