"""The REST operations. Each method is named after the description's operation id."""

import base64
import math
import re
from urllib.parse import urlencode

from . import description, rules
from . import rest_views as views
from .discussion import IssueComment, Review, ReviewComment
from .messages import Refusal, Response, Violation, invalid, not_found, problem

MOST_FILES, MOST_DIFF_FILES, MOST_DIFF_LINES = 3000, 300, 20000
BY_ID = re.compile(r"^/repositories/(\d+)")
BY_NAME = re.compile(r"^/repos/[^/]+/[^/]+")


def prepare(request):
    """Check the request and label it. Returns the function that answers it."""
    request.is_write = request.method not in ("GET", "HEAD")
    request.operation, values = description.check(request, BY_ID.sub("/repos/-/-", request.path))
    request.variables = dict(values)
    method = getattr(Operations, re.sub(r"\W", "_", request.operation), None)
    if method is None:
        raise Violation(f"{request.operation} is not faked")

    def answer(hub, viewer):
        call = Operations(hub, viewer, request)
        try:
            return call.enter(values) or method(call, **values)
        except Refusal as refusal:
            return refusal.as_rest()

    return answer


def draft(given):
    if "position" in given:
        raise Violation("`position` is deprecated and not faked: use `line`")
    keys = ("body", "path", "line", "side", "start_line", "start_side")
    return rules.Draft(*map(given.get, keys), whole_file=given.get("subject_type") == "file")


class Operations:
    def __init__(self, hub, viewer, request):
        self.hub, self.viewer, self.request = hub, viewer, request
        self.given = request.json or {}
        self.accept = request.headers.get("Accept", "")
        self.repository = self.pull = None

    def enter(self, values):
        """Take the repository and pull request out of `values`. An old name gives a redirect."""
        if "owner" not in values:
            return None
        owner, name = values.pop("owner"), values.pop("repo")
        if by_id := BY_ID.match(self.request.path):
            known = {each.id: each for each in self.hub.repositories.values()}
            if int(by_id[1]) not in known:
                raise not_found()
            owner, name = known[int(by_id[1])].full_name.split("/")
        self.repository = rules.find_repository(self.hub, self.viewer, owner, name)
        if self.repository.full_name.lower() != f"{owner}/{name}".lower():
            status, url = 307 if self.request.is_write else 301, self.address()
            return Response(status, {"message": "Moved Permanently", "url": url}, {"Location": url})
        for key in values.keys() & {"pull_number", "issue_number"}:
            self.pull = rules.find_pull(self.repository, values.pop(key))
        return None

    def address(self, **changes):
        path = BY_NAME.sub(f"/repositories/{self.repository.id}", self.request.path)
        query = urlencode(self.request.query | changes)
        return f"{self.hub.url}{self.request.prefix}{path}" + (query and f"?{query}")

    def page(self, items, view):
        size = max(1, min(int(self.request.query.get("per_page", 30)), 100))
        number = max(1, int(self.request.query.get("page", 1)))
        last = math.ceil(len(items) / size)
        links = {"prev": number - 1, "first": 1} if number > 1 else {}
        links |= {"next": number + 1, "last": last} if number < last else {}
        link = ", ".join(f'<{self.address(page=to)}>; rel="{rel}"' for rel, to in links.items())
        chosen = items[(number - 1) * size : number * size]
        return Response(200, [view(each) for each in chosen], {"Link": link} if link else {})

    def posts(self, items):
        if unfaked := self.request.query.keys() & {"sort", "direction"}:
            raise Violation(f"{unfaked} is not faked")
        since = self.request.query.get("since", "")
        items = [
            each for each in items if each.visible_to(self.viewer) and each.updated_at >= since
        ]
        return self.page(sorted(items, key=lambda each: each.id), views.post)

    def find(self, kind, number):
        """A draft comment has no address of its own, even for its author."""
        post = self.hub.nodes.get(self.hub.node_id(kind.prefix, number))
        if (
            post is None
            or post.pull.repository is not self.repository
            or self.pull not in (None, post.pull)
            or not post.visible_to(self.viewer)
            or (kind is ReviewComment and post.pending)
        ):
            raise not_found()
        return post

    def pulls_create(self):
        owner, _, branch = self.given["head"].rpartition(":")
        forks = (r for r in self.hub.repositories.values() if r.parent is self.repository)
        fork = next((each for each in forks if each.owner == owner), None)
        for other in self.repository.pulls.values():
            if (other.head, other.head_repository, other.state) == (
                branch,
                fork or self.repository,
                "OPEN",
            ):
                raise Refusal("A pull request already exists")
        details = {"title": self.given["title"], "body": self.given.get("body", "")}
        pull = self.repository.open_pull(
            branch, self.given["base"], self.viewer, fork=fork, **details
        )
        return Response(201, views.pull(pull))

    def pulls_request_reviewers(self):
        if not self.hub.users.keys() >= set(self.given["reviewers"]):
            raise Refusal("Reviews may only be requested from collaborators.")
        self.pull.requested += map(self.hub.user, self.given["reviewers"])
        return Response(201, views.pull(self.pull))

    def update(self, kind, number):
        post = self.find(kind, number)
        rules.edit(post, self.viewer, self.given["body"])
        return Response(200, views.post(post))

    def delete(self, kind, number):
        rules.delete(self.find(kind, number), self.viewer)
        return Response(204)

    def users_get_authenticated(self):
        if self.viewer.bot:
            raise rules.forbidden(self.viewer)
        return Response(200, views.user(self.viewer))

    def repos_get(self):
        return Response(200, views.repository(self.repository))

    def repos_get_content(self, path):
        storage = self.repository.storage
        oid = storage.resolve(f"{self.request.query.get('ref', 'HEAD')}:{path}")
        if oid is None:
            raise not_found()
        if (content := storage.blob(oid)) is None:
            raise Violation("listing a folder is not faked")
        if "raw" in self.accept:
            return Response(200, content, {"Content-Type": "application/vnd.github.raw"})
        view = {"type": "file", "name": path.rpartition("/")[2], "path": path, "sha": oid}
        text = base64.encodebytes(content).decode()
        return Response(200, view | {"size": len(content), "encoding": "base64", "content": text})

    def repos_create_release(self):
        home, tag = self.repository, self.given["tag_name"]
        if home.permission(self.viewer) != "write":
            raise rules.forbidden(self.viewer)
        if any(each["tag_name"] == tag and not each["draft"] for each in home.releases):
            errors = [{"resource": "Release", "code": "already_exists", "field": "tag_name"}]
            raise Refusal("Validation Failed", errors=errors)
        release = {"target_commitish": home.default_branch, "draft": False} | self.given
        target = release["target_commitish"]
        name = target if re.fullmatch("[0-9a-f]{40,64}", target) else f"refs/heads/{target}"
        # The target counts only where the tag is new.
        if not home.storage.resolve(f"refs/tags/{tag}"):
            if (commit := home.storage.resolve(f"{name}^{{commit}}")) is None:
                errors = [{"resource": "Release", "code": "invalid", "field": "target_commitish"}]
                raise Refusal("Validation Failed", errors=errors)
            if not release["draft"]:
                home.storage.git("tag", tag, commit)
        number, _ = self.hub.register(release, "RE")
        page = f"untagged-{number:x}" if release["draft"] else tag
        release |= {"id": number, "html_url": f"{home.url}/releases/tag/{page}"}
        home.releases.append(release)
        return Response(201, release)

    def pulls_get(self):
        if "diff" not in self.accept:
            return Response(200, views.pull(self.pull))
        diff = self.pull.diff()
        large = len(self.pull.files()) > MOST_DIFF_FILES or diff.count("\n") > MOST_DIFF_LINES
        if large or self.pull.diff_too_large:
            message = "Sorry, the diff exceeded the maximum size"
            return problem(406, message, invalid("PullRequest", "diff", message, "too_large"))
        return Response(200, diff, {"Content-Type": "application/vnd.github.diff; charset=utf-8"})

    def pulls_list_files(self):
        files = list(self.pull.files().values())[:MOST_FILES]
        bare = self.pull.without_patch
        return self.page(files, lambda file: views.changed_file(file, file.path not in bare))

    def pulls_list_reviews(self):
        return self.posts(self.pull.reviews)

    def pulls_get_review(self, review_id):
        return Response(200, views.review(self.find(Review, review_id)))

    def pulls_list_comments_for_review(self, review_id):
        return self.posts(self.find(Review, review_id).comments)

    def pulls_create_review(self):
        event, body, commit = map(self.given.get, ("event", "body", "commit_id"))
        if event in ("COMMENT", "REQUEST_CHANGES") and not body:
            raise Refusal(f"A body is required for {event}")
        drafts = [draft(each) for each in self.given.get("comments", [])]
        review = rules.create_review(self.pull, self.viewer, event, body, commit, drafts)
        return Response(200, views.review(review))

    def pulls_submit_review(self, review_id):
        review = self.find(Review, review_id)
        rules.submit_review(review, self.viewer, self.given["event"], self.given.get("body"))
        return Response(200, views.review(review))

    def pulls_update_review(self, review_id):
        return self.update(Review, review_id)

    def pulls_delete_pending_review(self, review_id):
        review = self.find(Review, review_id)
        rules.discard_review(review)
        return Response(200, views.review(review))

    def pulls_list_review_comments(self):
        comments = [comment for thread in self.pull.threads for comment in thread.comments]
        return self.posts([comment for comment in comments if not comment.pending])

    def pulls_create_review_comment(self):
        if "in_reply_to" in self.given:
            return self.pulls_create_reply_for_review_comment(self.given["in_reply_to"])
        commit = self.given["commit_id"]
        thread = rules.post_thread(self.pull, self.viewer, commit, draft(self.given))
        return Response(201, views.post(thread.comments[0]))

    def pulls_create_reply_for_review_comment(self, comment_id):
        parent = self.find(ReviewComment, comment_id)
        if parent.reply_to:
            raise Refusal("Replies to replies are not supported")
        rules.check_no_draft(self.pull, self.viewer)
        rules.check_body(self.given["body"])
        return Response(201, views.post(parent.thread.reply(self.viewer, self.given["body"])))

    def pulls_get_review_comment(self, comment_id):
        return Response(200, views.post(self.find(ReviewComment, comment_id)))

    def pulls_update_review_comment(self, comment_id):
        return self.update(ReviewComment, comment_id)

    def pulls_delete_review_comment(self, comment_id):
        return self.delete(ReviewComment, comment_id)

    def issues_list_comments(self):
        return self.posts(self.pull.comments)

    def issues_create_comment(self):
        rules.check_body(self.given["body"])
        return Response(201, views.post(self.pull.add_comment(self.viewer, self.given["body"])))

    def issues_get_comment(self, comment_id):
        return Response(200, views.post(self.find(IssueComment, comment_id)))

    def issues_update_comment(self, comment_id):
        return self.update(IssueComment, comment_id)

    def issues_delete_comment(self, comment_id):
        return self.delete(IssueComment, comment_id)
