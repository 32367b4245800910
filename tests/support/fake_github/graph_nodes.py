"""The model as GraphQL objects: dicts whose values may be functions of the field's arguments."""

from operator import attrgetter

from . import rules
from .accounts import User
from .discussion import IssueComment, Review, ReviewComment, Thread
from .messages import Violation, not_found
from .pulls import Pull
from .repositories import Repository


def connection(items, show, first=None, last=None, after=None, before=None):
    """Cursors name an item, not an offset, so a deletion between two pages skips nothing."""
    for size in (first, last):
        if size is not None and not 1 <= size <= 100:
            raise Violation(f"a page holds 1 to 100 records, not {size}")
    items = list(items)
    order = [item.id for item in items]
    falling = order != sorted(order)

    def position(cursor, past):
        if not cursor.startswith("cursor:"):
            raise Violation(f"{cursor!r} is not a cursor")
        key = int(cursor.removeprefix("cursor:"))
        if key in order:
            return order.index(key) + past
        return sum((each > key) if falling else (each < key) for each in order)

    start = position(after, 1) if after else 0
    stop = position(before, 0) if before else len(items)
    stop = min(stop, start + first) if first else stop
    start = max(start, stop - last) if last else start

    def page():
        if first is None and last is None:
            raise Violation("a connection needs `first` or `last`")
        return items[start:stop]

    def cursor(item):
        return f"cursor:{item.id}"

    return {
        "totalCount": len(items),
        "nodes": lambda: [show(item) for item in page()],
        "edges": lambda: [{"cursor": cursor(item), "node": show(item)} for item in page()],
        "pageInfo": lambda: {
            "hasNextPage": stop < len(items),
            "hasPreviousPage": start > 0,
            "startCursor": cursor(page()[0]) if page() else None,
            "endCursor": cursor(page()[-1]) if page() else None,
        },
    }


def commit(oid):
    return oid and {"__typename": "Commit", "oid": oid, "abbreviatedOid": oid[:7]}


class Nodes:
    """Everything as one viewer sees it."""

    def __init__(self, hub, viewer):
        self.hub, self.viewer = hub, viewer

    def find(self, node_id, kind=object):
        item = self.hub.nodes.get(node_id)
        if not (item and isinstance(item, kind) and self.sees(item)):
            raise not_found(f"Could not resolve to a node with the global id of '{node_id}'")
        return item

    def sees(self, item):
        if isinstance(item, User):
            return not item.deleted
        if isinstance(item, Repository):
            return item.permission(self.viewer) != "none"
        if isinstance(item, Pull):
            return self.sees(item.repository)
        return self.sees(item.pull) and item.visible_to(self.viewer)

    def show(self, item):
        views = {
            User: self.actor,
            Repository: self.repository,
            Pull: self.pull,
            Thread: self.thread,
            Review: self.review,
            ReviewComment: self.review_comment,
            IssueComment: self.issue_comment,
        }
        return item and views[type(item)](item)

    def listing(self, items, **page):
        return connection(filter(self.sees, items), self.show, **page)

    def query(self):
        return {
            "viewer": self.actor(self.viewer) | {"login": self.viewer.rest_login},
            "node": lambda id: self.show(self.find(id)),
            "nodes": lambda ids: [self.show(self.find(each)) for each in ids],
            "repository": self.named_repository,
            "rateLimit": lambda dryRun: self.hub.limits.as_graphql(),
        }

    def named_repository(self, owner, name, followRenames):
        repository = rules.find_repository(self.hub, self.viewer, owner, name)
        if not followRenames and repository.full_name.lower() != f"{owner}/{name}".lower():
            raise not_found(f"Could not resolve to a Repository with the name '{owner}/{name}'.")
        return self.repository(repository)

    def actor(self, user):
        if user is None or user.deleted:
            return None
        return {
            "__typename": "Bot" if user.bot else "User",
            "id": user.node_id,
            "databaseId": user.id,
            "login": user.login,
            "isViewer": user is self.viewer,
            "name": None,
            "email": "",
            "url": f"{self.hub.web}/{user.login}",
        }

    def owner(self, repository):
        return {"__typename": "User", "login": repository.owner}

    def repository(self, repository):
        if not self.sees(repository):
            return None

        def pulls(headRefName=None, baseRefName=None, states=None, orderBy=None, **page):
            found = [
                pull
                for pull in repository.pulls.values()
                if headRefName in (None, pull.head)
                and baseRefName in (None, pull.base)
                and (not states or pull.state in states)
            ]
            if orderBy:
                key = attrgetter(orderBy["field"].lower())
                found.sort(key=key, reverse=orderBy["direction"] == "DESC")
            return self.listing(found, **page)

        return {
            "__typename": "Repository",
            "id": repository.node_id,
            "databaseId": repository.id,
            "name": repository.name,
            "nameWithOwner": repository.full_name,
            "owner": self.owner(repository),
            "url": repository.url,
            "isFork": repository.parent is not None,
            "parent": lambda: self.show(repository.parent),
            "viewerPermission": repository.permission(self.viewer).upper(),
            "defaultBranchRef": lambda: self.ref(repository, repository.default_branch),
            "object": lambda expression=None, oid=None: self.object(repository, expression or oid),
            "pullRequest": lambda number: self.pull(rules.find_pull(repository, number)),
            "pullRequests": pulls,
        }

    def ref(self, repository, branch):
        oid = None if repository.deleted else repository.storage.branches().get(branch)
        return oid and {"name": branch, "prefix": "refs/heads/", "target": commit(oid)}

    def object(self, repository, expression):
        storage = repository.storage
        oid = storage.resolve(expression)
        kind = oid and storage.run("cat-file", "-t", oid).stdout.decode().strip()
        if kind != "blob":
            return commit(oid) | {"__typename": kind.title()} if kind else None
        content = storage.blob(oid)
        return {
            "__typename": "Blob",
            "oid": oid,
            "byteSize": len(content),
            "isBinary": b"\0" in content,
            "isTruncated": False,
            "text": None if b"\0" in content else content.decode(errors="replace"),
        }

    def authored(self, item, repository):
        writer = repository.permission(item.user) == "write" and not item.user.bot
        return {
            "id": item.node_id,
            "databaseId": item.id,
            "fullDatabaseId": str(item.id),
            "url": item.url,
            "body": item.body,
            "author": lambda: self.actor(item.user),
            "authorAssociation": "COLLABORATOR" if writer else "NONE",
            "createdAt": item.created_at,
            "updatedAt": item.updated_at,
            "viewerDidAuthor": item.user is self.viewer,
            "repository": lambda: self.repository(repository),
        }

    def pull(self, pull):
        def reviews(states=None, author=None, **page):
            found = [each for each in pull.reviews if not states or each.state in states]
            return self.listing([each for each in found if author in (None, each.author)], **page)

        source = pull.head_repository
        return self.authored(pull, pull.repository) | {
            "__typename": "PullRequest",
            "number": pull.number,
            "title": pull.title,
            "state": pull.state,
            "isDraft": pull.draft,
            "closed": pull.state != "OPEN",
            "merged": pull.state == "MERGED",
            "closedAt": pull.closed_at,
            "mergedAt": pull.merged_at,
            "mergeCommit": commit(pull.merge_commit),
            "maintainerCanModify": pull.maintainer_can_modify,
            "isCrossRepository": source is not pull.repository,
            "baseRefName": pull.base,
            "baseRefOid": pull.base_oid,
            "baseRef": lambda: self.ref(pull.repository, pull.base),
            "baseRepository": lambda: self.repository(pull.repository),
            "headRefName": pull.head,
            "headRefOid": pull.head_oid,
            "headRef": lambda: self.ref(source, pull.head),
            "headRepository": lambda: self.repository(source),
            "headRepositoryOwner": self.owner(source),
            "changedFiles": lambda: len(pull.files()),
            "additions": lambda: sum(file.count("+") for file in pull.files().values()),
            "deletions": lambda: sum(file.count("-") for file in pull.files().values()),
            "reviewThreads": lambda **page: self.listing(pull.threads, **page),
            "reviews": reviews,
            "reviewRequests": lambda **page: connection(
                pull.requested, lambda user: {"requestedReviewer": self.actor(user)}, **page
            ),
            "comments": lambda **page: self.listing(pull.comments, **page),
        }

    def position(self, thread):
        return {
            "path": thread.path,
            "subjectType": "FILE" if thread.original_line is None else "LINE",
            "line": lambda: thread.line,
            "startLine": lambda: thread.start_line,
            "originalLine": thread.original_line,
            "originalStartLine": thread.original_start_line,
        }

    def thread(self, thread):
        allowed = rules.can_resolve(thread.pull, self.viewer)
        return self.position(thread) | {
            "__typename": "PullRequestReviewThread",
            "id": thread.node_id,
            "diffSide": thread.side,
            "startDiffSide": thread.start_side,
            "isOutdated": lambda: thread.outdated,
            "isResolved": thread.resolved,
            "isCollapsed": thread.resolved,
            "resolvedBy": lambda: self.actor(thread.resolver),
            "viewerCanReply": True,
            "viewerCanResolve": allowed and not thread.resolved,
            "viewerCanUnresolve": allowed and thread.resolved,
            "comments": lambda **page: self.listing(thread.comments, **page),
            "pullRequest": lambda: self.pull(thread.pull),
            "repository": lambda: self.repository(thread.pull.repository),
        }

    def post(self, post, typename):
        return self.authored(post, post.pull.repository) | {
            "__typename": typename,
            "lastEditedAt": post.edited_at,
            "publishedAt": None if post.pending else post.created_at,
            "isMinimized": False,
            "viewerCanUpdate": rules.can_change(post, self.viewer),
            "viewerCanDelete": rules.can_change(post, self.viewer),
            "pullRequest": lambda: self.pull(post.pull),
        }

    def issue_comment(self, comment):
        return self.post(comment, "IssueComment")

    def review(self, review):
        return self.post(review, "PullRequestReview") | {
            "state": review.state,
            "submittedAt": review.submitted_at,
            "commit": lambda: commit(review.shown_commit),
            "comments": lambda **page: self.listing(review.comments, **page),
        }

    def review_comment(self, comment):
        thread = comment.thread
        return self.post(comment, "PullRequestReviewComment") | {
            **self.position(thread),
            "state": "PENDING" if comment.pending else "SUBMITTED",
            "diffHunk": thread.diff_hunk,
            "outdated": lambda: thread.outdated,
            "originalCommit": commit(thread.original_commit),
            "commit": lambda: commit(thread.commit),
            "replyTo": lambda: self.show(comment.reply_to),
            "pullRequestReview": lambda: self.review(comment.review),
        }
