"""A pull request: two branches, and what was said about them."""

from .discussion import IssueComment, Review, Thread


class Pull:
    def __init__(
        self,
        repository,
        number,
        head_repository,
        head,
        base,
        user,
        title=None,
        body="",
        draft=False,
        maintainer_can_modify=False,
    ):
        self.hub, self.storage = repository.hub, repository.storage
        self.repository, self.head_repository = repository, head_repository
        self.number, self.head, self.base, self.user = number, head, base, user
        self.title, self.body, self.draft = title or f"Merge {head}", body, draft
        self.maintainer_can_modify = maintainer_can_modify
        self.id, self.node_id = self.hub.register(self, "PR")
        self.state = "OPEN"
        self.created_at = self.updated_at = self.hub.tick()
        self.closed_at = self.merged_at = self.merge_commit = None
        self.head_oid = self.base_oid = None
        self.threads, self.reviews, self.comments = [], [], []
        self.requested = []
        self.diff_too_large = False
        self.without_patch = set()
        self.refresh()
        assert self.head_oid, f"no branch {head}"
        assert self.base_oid, f"no branch {base}"

    @property
    def author(self):
        return self.user.login

    @property
    def url(self):
        return f"{self.repository.url}/pull/{self.number}"

    def touch(self):
        self.updated_at = self.hub.tick()
        return self.updated_at

    def refresh(self):
        """Follow both branches. A closed pull request stays where it was."""
        if self.state != "OPEN":
            return
        with self.hub.lock:
            branches = self.storage.branches()
            self.base_oid = branches.get(self.base, self.base_oid)
            source = self.head_repository
            if source is not self.repository:
                branches = {} if source.deleted else source.storage.branches()
            head = branches.get(self.head, self.head_oid)
            if head == self.head_oid:
                return
            if source is not self.repository:
                options = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc"]
                self.storage.git("fetch", *options, str(source.storage.path), head)
            self.storage.git("update-ref", f"refs/pull/{self.number}/head", head)
            self.head_oid = head
            self.touch()

    def fork_point(self, commit=None):
        return self.storage.merge_base(self.base_oid, commit or self.head_oid)

    def files(self, commit=None):
        return self.storage.files(self.fork_point(commit), commit or self.head_oid)

    def diff(self):
        return self.storage.diff(self.fork_point(), self.head_oid)

    def commits(self):
        return self.storage.commits(self.base_oid, self.head_oid)

    def pending_review(self, user):
        return next((each for each in self.reviews if each.pending and each.user is user), None)

    def add_review(self, author, state="COMMENTED", body="", commit=None):
        user = self.hub.user(author)
        assert state != "PENDING" or not self.pending_review(user), "one pending review per user"
        if commit is None:
            self.refresh()
        review = Review(self, user, state, body, commit or self.head_oid)
        self.reviews.append(review)
        return review

    def add_thread(
        self,
        author,
        path,
        line,
        body,
        *,
        start_line=None,
        side="RIGHT",
        start_side=None,
        review=None,
        commit=None,
    ):
        review = review or self.add_review(author, commit=commit)
        commit = commit or review.commit
        thread = Thread(self, commit, path, line, side, start_line, start_side or side)
        thread.reply(author, body, review=review)
        self.threads.append(thread)
        return thread

    def add_comment(self, author, body):
        comment = IssueComment(self, self.hub.user(author), body)
        self.comments.append(comment)
        return comment

    def close(self):
        self.refresh()
        self.state, self.closed_at = "CLOSED", self.touch()

    def reopen(self):
        self.state, self.closed_at = "OPEN", None
        self.touch()
        self.refresh()

    def merge(self, squash=False):
        """Really merge into the base branch, and return the new commit."""
        self.close()
        git = self.storage.git
        tree = git("merge-tree", "--write-tree", self.base_oid, self.head_oid)
        parents = ["-p", self.base_oid, *([] if squash else ["-p", self.head_oid])]
        self.merge_commit = git(
            "commit-tree", tree, *parents, "-m", f"{self.title} (#{self.number})"
        )
        git("update-ref", f"refs/heads/{self.base}", self.merge_commit)
        self.state, self.merged_at = "MERGED", self.closed_at
        return self.merge_commit
