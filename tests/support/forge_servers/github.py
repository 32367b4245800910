"""A repository on the fake GitHub."""

import os

STATES = {"approve": "APPROVED", "request_changes": "CHANGES_REQUESTED", "comment": "COMMENTED"}


class GitHubServer:
    name, can_resolve, has_pending_reviews = "GitHub", True, True
    repository, remote = "octo/shop", "https://github.com/octo/shop"

    def __init__(self, request, repo, stack):
        self.wire, self.shop = request.getfixturevalue("hub"), request.getfixturevalue("shop")
        self.repo, bare = repo, request.getfixturevalue("origin").path
        repo.git("config", "--global", f"url.{bare.as_uri()}.insteadOf", self.remote)
        repo.git("config", "--global", "review.github.writeInterval", "0")
        repo.git("remote", "set-url", "origin", self.remote)

    def sign_in(self, login):
        os.environ.update(self.wire.env(login))

    def clone(self, name):
        return self.repo.clone(name, url=self.remote)

    def push(self, *args):
        self.repo.git("push", "--quiet", "--set-upstream", "origin", *args)

    def open_pull(self):
        self.pr = self.shop.open_pull("fix", title="Guard the average")
        self.url = self.pr.url

    def pulls(self):
        return [(pull.head, pull.base, pull.title, pull.body) for pull in self.shop.pulls.values()]

    def ask(self, login):
        self.pr.requested.append(self.wire.user(login))

    def asked(self):
        return [user.login for user in self.shop.pulls[1].requested]

    def review(self, login, verdict, body):
        self.pr.add_review(login, STATES[verdict], body)

    def comment(self, login, path, line, body, side="new"):
        side = "RIGHT" if side == "new" else "LEFT"
        return self.pr.add_thread(login, path, line, body, side=side).comments[0]

    def reply(self, login, to, body):
        return to.thread.reply(login, body)

    def draft(self, login, path, line, body):
        self.pr.add_thread(login, path, line, body, review=self.pr.add_review(login, "PENDING"))

    def edit(self, login, comment, body):
        comment.edit(body)

    def delete(self, login, comment):
        comment.delete()

    def remark(self, login, body):
        self.pr.add_comment(login, body)

    def merge(self):
        return self.pr.merge()

    def texts(self):
        comments = (comment for thread in self.pr.threads for comment in thread.comments)
        public = (each for each in (*comments, *self.pr.reviews) if not each.pending)
        return [each.body for each in (*public, *self.pr.comments)]

    def verdicts(self):
        words = {state: word for word, state in STATES.items() if word != "comment"}
        return [(r.author, words[r.state]) for r in self.pr.reviews if r.state in words]
