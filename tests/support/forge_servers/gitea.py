"""A repository of its own on the real Gitea."""

import itertools
import os
import time

import httpx

from .front import Front
from .real_gitea import PASSWORD
from fake_github.messages import Response

NUMBERS = itertools.count(1)
EVENTS = {"approve": "APPROVED", "request_changes": "REQUEST_CHANGES", "comment": "COMMENT"}


class Relay(Front):
    """Git's own requests pass through as well, unlogged."""

    def __init__(self, gitea):
        super().__init__()
        self.gitea = gitea

    def apply(self, request):
        done = self.gitea.http.request(
            request.method,
            request.path,
            params=request.query,
            content=request.body,
            headers=dict(request.headers),
        )
        framing = ("content-length", "content-encoding", "transfer-encoding", "set-cookie")
        headers = {name: value for name, value in done.headers.items() if name not in framing}
        return Response(done.status_code, done.content, headers)


class GiteaServer:
    name, can_resolve, has_pending_reviews = "Gitea", False, True

    def __init__(self, request, repo, stack):
        self.gitea = request.getfixturevalue("real_gitea")
        self.wire, self.repo = stack.enter_context(Relay(self.gitea)), repo
        made = self.gitea.call("owner", "POST", "/user/repos", name=f"shop-{next(NUMBERS)}")
        self.repository, self.path = made["full_name"], f"/repos/{made['full_name']}"
        for login in ("bob", "carol"):
            self.call("ada", "PUT", f"/collaborators/{login}", permission="write")
        self.remote = f"{self.wire.url}/{self.repository}.git"
        os.environ["GIT_ALLOW_PROTOCOL"] += ":http"
        repo.git("config", "--global", "review.forge", "gitea")
        repo.git("remote", "add", "origin", self.remote)

    def call(self, login, method, path, /, **fields):
        return self.gitea.call(login, method, self.path + path, **fields)

    def sign_in(self, login):
        token = os.environ["GITEA_TOKEN"] = self.gitea.tokens[login]
        os.environ["GIT_CONFIG_COUNT"] = "1"
        os.environ["GIT_CONFIG_KEY_0"] = f"http.{self.wire.url}.extraHeader"
        os.environ["GIT_CONFIG_VALUE_0"] = f"Authorization: token {token}"

    def clone(self, name):
        return self.repo.clone(name, url=self.remote)

    def push(self, *args):
        """Gitea takes note of a push in the background."""
        self.repo.git("push", "--quiet", "--set-upstream", "origin", *args)
        self.until(lambda: not self.call("ada", "GET", "")["empty"])
        head = self.repo.tip("fix")
        for pull in self.call("ada", "GET", "/pulls?state=open"):
            ref = f"refs/pull/{pull['number']}/head"
            if pull["head"]["sha"] == head:
                self.until(lambda ref=ref: head in self.repo.git("ls-remote", "origin", ref))

    def until(self, holds):
        deadline = time.monotonic() + 60
        while not holds():
            assert time.monotonic() < deadline
            time.sleep(0.2)

    def open_pull(self):
        self.call("ada", "POST", "/pulls", base="main", head="fix", title="Guard the average")
        self.url = f"{self.wire.url}/{self.repository}/pulls/1"

    def pulls(self):
        listed = self.call("ada", "GET", "/pulls")
        return [(p["head"]["ref"], p["base"]["ref"], p["title"], p["body"]) for p in listed]

    def ask(self, login):
        self.call("ada", "POST", "/pulls/1/requested_reviewers", reviewers=[login])

    def asked(self):
        return [
            user["login"] for user in self.call("ada", "GET", "/pulls/1")["requested_reviewers"]
        ]

    def post(self, login, event, body, *comments, **more):
        fields = {"event": event, "body": body, "comments": comments, **more}
        return self.call(login, "POST", "/pulls/1/reviews", **fields)

    def review(self, login, verdict, body):
        return self.post(login, EVENTS[verdict], body)

    def comment(self, login, path, line, body, side="new", **more):
        row = {"path": path, "body": body, f"{side}_position": line}
        review = self.post(login, "COMMENT", "", row, **more)
        return self.call(login, "GET", f"/pulls/1/reviews/{review['id']}/comments")[0]

    def reply(self, login, to, body):
        return self.comment(login, to["path"], to["position"], body)

    def reply_on_the_page(self, login, to, body):
        """Unlike the API, the page files it in the review of the comment that it answers."""
        fields = {"origin": "diff", "side": "proposed", "single_review": "true", "content": body}
        fields |= {"path": to["path"], "line": to["position"]}
        fields |= {"reply": to["pull_request_review_id"], "latest_commit_id": self.repo.tip("fix")}
        with httpx.Client(base_url=self.gitea.url, trust_env=False) as page:
            page.post("/user/login", data={"user_name": login, "password": PASSWORD})
            page.get("/")
            path = f"/{self.repository}/pulls/1/files/reviews/comments"
            page.post(path, data=fields | {"_csrf": page.cookies["_csrf"]}).raise_for_status()

    def draft(self, login, path, line, body):
        self.post(login, "PENDING", "Unsent", {"path": path, "body": body, "new_position": line})

    def edit(self, login, comment, body):
        self.call(login, "PATCH", f"/issues/comments/{comment['id']}", body=body)

    def delete(self, login, comment):
        self.call(login, "DELETE", f"/issues/comments/{comment['id']}")

    def remark(self, login, body):
        self.call(login, "POST", "/issues/1/comments", body=body)

    def merge(self):
        self.until(lambda: self.call("ada", "GET", "/pulls/1")["mergeable"])
        self.call("ada", "POST", "/pulls/1/merge", Do="merge")
        return self.call("ada", "GET", "/pulls/1")["merge_commit_sha"]

    def reviews(self):
        """All of them, as the administrator sees them."""
        pages = (self.call("root", "GET", f"/pulls/1/reviews?page={n}") for n in (1, 2, 3))
        return [review for page in pages for review in page]

    def comments(self):
        public = (r for r in self.reviews() if r["state"] != "PENDING" and r["comments_count"])
        lists = (self.call("ada", "GET", f"/pulls/1/reviews/{r['id']}/comments") for r in public)
        return sorted((each for rows in lists for each in rows), key=lambda each: each["id"])

    def texts(self):
        public = [review for review in self.reviews() if review["state"] != "PENDING"]
        remarks = self.call("ada", "GET", "/issues/1/comments")
        return [each["body"] for each in (*self.comments(), *public, *remarks)]

    def verdicts(self):
        words = {event: word for word, event in EVENTS.items() if word != "comment"}
        return [
            (r["user"]["login"], words[r["state"]]) for r in self.reviews() if r["state"] in words
        ]
