"""Reviews, threads and comments."""

REVIEW_STATES = {"PENDING", "COMMENTED", "APPROVED", "CHANGES_REQUESTED", "DISMISSED"}


class Post:
    """Text with an author."""

    prefix = fragment = None
    pending = False

    def __init__(self, pull, user, body):
        self.pull, self.user, self.body = pull, user, body
        self.id, self.node_id = pull.hub.register(self, self.prefix)
        self.created_at = self.updated_at = pull.touch()
        self.edited_at = None

    def __repr__(self):
        return f"<{type(self).__name__} {self.author}: {self.body!r}>"

    @property
    def author(self):
        return self.user.login

    @property
    def url(self):
        return f"{self.pull.url}#{self.fragment}{self.id}"

    def visible_to(self, user):
        return not self.pending or self.user is user

    def edit(self, body):
        self.body = body
        self.edited_at = self.updated_at = self.pull.touch()

    def forget(self):
        del self.pull.hub.nodes[self.node_id]
        self.pull.touch()


class IssueComment(Post):
    prefix, fragment = "IC", "issuecomment-"

    def delete(self):
        self.pull.comments.remove(self)
        self.forget()


class Review(Post):
    prefix, fragment = "PRR", "pullrequestreview-"

    def __init__(self, pull, user, state, body, commit):
        assert state in REVIEW_STATES, state
        super().__init__(pull, user, body)
        self.state, self.commit = state, commit
        self.submitted_at = None if self.pending else self.created_at
        self.comments = []

    @property
    def pending(self):
        return self.state == "PENDING"

    @property
    def shown_commit(self):
        moves = self.pull.hub.reviews_follow_head and self.commit not in self.pull.commits()
        return self.pull.head_oid if moves else self.commit

    def submit(self, state="COMMENTED", body=None):
        assert state in REVIEW_STATES, state
        self.state = state
        self.body = self.body if body is None else body
        self.submitted_at = self.updated_at = self.pull.touch()

    def dismiss(self):
        self.state, self.updated_at = "DISMISSED", self.pull.touch()

    def delete(self):
        comments, self.comments = self.comments, []
        for comment in comments:
            comment.detach()
        self.pull.reviews.remove(self)
        self.forget()


class ReviewComment(Post):
    prefix, fragment = "PRRC", "discussion_r"

    def __init__(self, thread, user, body, review):
        super().__init__(thread.pull, user, body)
        self.thread, self.review = thread, review

    @property
    def pending(self):
        return self.review.pending

    @property
    def reply_to(self):
        first = next(iter(self.thread.comments), self)
        return None if first is self else first

    def delete(self):
        """A review that only wrapped this comment goes with it."""
        self.detach()
        self.review.comments.remove(self)
        if self.review.state == "COMMENTED" and not (self.review.body or self.review.comments):
            self.review.delete()

    def detach(self):
        self.thread.comments.remove(self)
        self.forget()
        if not self.thread.comments:
            self.pull.threads.remove(self.thread)
            del self.pull.hub.nodes[self.thread.node_id]


class Thread:
    def __init__(self, pull, commit, path, line, side, start_line, start_side):
        self.pull, self.path, self.side = pull, path, side
        self.original_commit, self.original_base = commit, pull.fork_point(commit)
        self.original_line, self.original_start_line = line, start_line
        self.start_side = start_side if start_line else None
        file = pull.files(commit).get(path)
        self.old_path = file.previous if file else path
        self.diff_hunk = "" if line is None else self.cut_hunk(file)
        self.id, self.node_id = pull.hub.register(self, "PRRT")
        self.comments = []
        self.resolved, self.resolver = False, None
        self.place()  # Reads the old files now, while they are certain to exist.

    def __repr__(self):
        return f"<Thread {self.path}:{self.original_line} {self.comments}>"

    def cut_hunk(self, file):
        """The hunk from its header down to the line, or plain context if no hunk shows it."""
        line = self.original_line
        if found := file and file.locate(self.side, line):
            return "\n".join(row.text for row in file.hunks[found[0]][: found[1] + 1])
        old, _, path = self.versions(self.side)
        first = max(1, min(line - 3, self.original_start_line or line))
        context = self.pull.storage.lines(old, path)[first - 1 : line]
        span = f"{first},{len(context)}"
        return "\n".join([f"@@ -{span} +{span} @@", *(f" {text}" for text in context)])

    def versions(self, side):
        if side == "LEFT":
            return self.original_base, self.pull.fork_point(), self.old_path
        return self.original_commit, self.pull.head_oid, self.path

    def place(self):
        """The first and last line now, or None if the thread is outdated."""
        pull, start, end = self.pull, self.original_start_line, self.original_line
        moved = pull.head_oid != self.original_commit
        file = pull.files().get(self.path)
        if end is None:
            return None if moved and not file else (None, None)
        ends = pull.storage.survivors(*self.versions(self.side))
        starts = pull.storage.survivors(*self.versions(self.start_side or self.side))
        if not moved and pull.fork_point() == self.original_base:
            return start, end
        if end not in ends or (start and start not in starts):
            return None
        if self.start_side == self.side:
            shift = ends[end] - end
            if any(ends.get(each) != each + shift for each in range(start, end)):
                return None
        if self.side == "LEFT" and not (file and file.locate("LEFT", ends[end])):
            return None
        return starts.get(start), ends[end]

    @property
    def outdated(self):
        return self.place() is None

    @property
    def start_line(self):
        return (self.place() or (None, None))[0]

    @property
    def line(self):
        return (self.place() or (None, None))[1]

    @property
    def commit(self):
        return self.original_commit if self.outdated else self.pull.head_oid

    def visible_to(self, user):
        return any(comment.visible_to(user) for comment in self.comments)

    def reply(self, author, body, review=None):
        user = self.pull.hub.user(author)
        review = review or self.pull.add_review(user, commit=self.pull.head_oid)
        comment = ReviewComment(self, user, body, review)
        self.comments.append(comment)
        review.comments.append(comment)
        return comment

    def resolve(self, by):
        if not self.resolved:
            self.resolved, self.resolver = True, self.pull.hub.user(by)
            self.pull.touch()

    def unresolve(self):
        self.resolved, self.resolver = False, None
        self.pull.touch()
