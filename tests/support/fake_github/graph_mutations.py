"""GraphQL mutations. Each takes the input object and returns the payload."""

from . import rules
from .discussion import IssueComment, Review, ReviewComment, Thread
from .messages import Refusal, Violation
from .pulls import Pull


def draft(given):
    fields = (given.get(key) for key in ("body", "path", "line", "side", "startLine", "startSide"))
    return rules.Draft(*fields, whole_file=given.get("subjectType") == "FILE")


class Mutations:
    def __init__(self, nodes):
        self.find, self.show, self.viewer = nodes.find, nodes.show, nodes.viewer

    def root(self):
        def field(method):
            return lambda input: method(input) | {"clientMutationId": input.get("clientMutationId")}

        methods = {
            "addPullRequestReview": self.add_review,
            "submitPullRequestReview": self.submit_review,
            "updatePullRequestReview": self.update_review,
            "deletePullRequestReview": self.delete_review,
            "addPullRequestReviewThread": self.add_thread,
            "addPullRequestReviewThreadReply": self.reply,
            "updatePullRequestReviewComment": self.update_review_comment,
            "deletePullRequestReviewComment": self.delete_review_comment,
            "resolveReviewThread": self.resolve,
            "unresolveReviewThread": self.unresolve,
            "addComment": self.add_comment,
            "updateIssueComment": self.update_issue_comment,
            "deleteIssueComment": self.delete_issue_comment,
        }
        return {name: field(method) for name, method in methods.items()}

    def named_review(self, given):
        node_id = given.get("pullRequestReviewId")
        return self.find(node_id, Review) if node_id else None

    def add_review(self, given):
        if given.get("comments"):
            raise Violation("`comments` is deprecated and not faked: use `threads`")
        review = rules.create_review(
            self.find(given["pullRequestId"], Pull),
            self.viewer,
            given.get("event"),
            given.get("body"),
            given.get("commitOID"),
            [draft(each) for each in given.get("threads") or []],
        )
        return {"pullRequestReview": self.show(review), "reviewEdge": {"node": self.show(review)}}

    def submit_review(self, given):
        review = self.named_review(given)
        review = review or self.find(given.get("pullRequestId"), Pull).pending_review(self.viewer)
        rules.submit_review(review, self.viewer, given["event"], given.get("body"))
        return {"pullRequestReview": self.show(review)}

    def update_review(self, given):
        review = self.find(given["pullRequestReviewId"], Review)
        rules.edit(review, self.viewer, given["body"])
        return {"pullRequestReview": self.show(review)}

    def delete_review(self, given):
        review = self.find(given["pullRequestReviewId"], Review)
        rules.discard_review(review)
        return {"pullRequestReview": self.show(review)}

    def add_thread(self, given):
        review = self.named_review(given)
        pull = review.pull if review else self.find(given.get("pullRequestId"), Pull)
        return {"thread": self.show(rules.draft_thread(pull, self.viewer, review, draft(given)))}

    def reply(self, given):
        """While the viewer has a pending review, the reply disappears into it."""
        thread = self.find(given["pullRequestReviewThreadId"], Thread)
        rules.check_body(given["body"])
        if review := self.named_review(given):
            rules.check_pending(review, self.viewer)
            if review.pull is not thread.pull:
                raise Refusal("The review belongs to another pull request")
        review = thread.pull.pending_review(self.viewer)
        return {"comment": self.show(thread.reply(self.viewer, given["body"], review))}

    def update_review_comment(self, given):
        comment = self.find(given["pullRequestReviewCommentId"], ReviewComment)
        rules.edit(comment, self.viewer, given["body"])
        return {"pullRequestReviewComment": self.show(comment)}

    def delete_review_comment(self, given):
        comment = self.find(given["id"], ReviewComment)
        rules.delete(comment, self.viewer)
        return {
            "pullRequestReview": self.show(comment.review),
            "pullRequestReviewComment": self.show(comment),
        }

    def resolvable(self, given):
        thread = self.find(given["threadId"], Thread)
        if not rules.can_resolve(thread.pull, self.viewer):
            raise rules.forbidden(self.viewer)
        return thread

    def resolve(self, given):
        thread = self.resolvable(given)
        thread.resolve(self.viewer)
        return {"thread": self.show(thread)}

    def unresolve(self, given):
        thread = self.resolvable(given)
        thread.unresolve()
        return {"thread": self.show(thread)}

    def add_comment(self, given):
        pull = self.find(given["subjectId"], Pull)
        rules.check_body(given["body"])
        comment = pull.add_comment(self.viewer, given["body"])
        return {"commentEdge": {"node": self.show(comment)}, "subject": self.show(pull)}

    def update_issue_comment(self, given):
        comment = self.find(given["id"], IssueComment)
        rules.edit(comment, self.viewer, given["body"])
        return {"issueComment": self.show(comment)}

    def delete_issue_comment(self, given):
        rules.delete(self.find(given["id"], IssueComment), self.viewer)
        return {}
