"""Three clones, their remote and one pull request on the fake GitHub."""

import os
import re
import sqlite3
from contextlib import closing

from gitreview.analytics.database import History
from gitreview.analytics.forgetting import forget
from gitreview.forge import sync
from gitreview.workflow.core.context import Options
from gitreview.workflow.purge import purging
from gitreview.workflow.session import Session

from old_database import DATABASE
from sandbox import AVERAGE, CART, GUARDED, NOTES, Repo

PEOPLE = ("ada", "bob", "carol")
URL = "https://github.com/octo/shop"


def unexpected(warning):
    raise AssertionError(warning)


class Team:
    def __init__(self, folder, hub):
        self.hub = hub
        first = Repo.init(folder / "first").write("lib/cart.py", CART).write("README.md", "# A\n")
        first.commit()
        first.git("switch", "-c", "fix")
        first.replace("lib/cart.py", AVERAGE, GUARDED).write("notes.txt", "one\ntwo\nthree\n")
        first.commit()
        first.git("switch", "main")
        first.git("config", "--global", "review.github.writeInterval", "0")
        self.origin = first.clone("origin.git", "--bare")
        rewrite = f"url.{self.origin.path.as_uri()}.insteadOf={URL}"
        self.clones = {
            name: self.origin.clone(name, "--branch=fix", f"--config={rewrite}", url=URL)
            for name in PEOPLE
        }
        self.clones["bob"].api.init()
        self.pr = hub.repository("octo/shop", self.origin.path).open_pull("fix", author="ada")

    def sync(self, who, *threads, send=True):
        os.environ.update(self.hub.env(who))
        session = Session(self.clones[who].path)
        if send:
            return sync.push(session, None, threads, lambda _: True, lambda _: None)
        return sync.pull(session, None, lambda _: None)

    def purge(self, who, id, rewrite=False):
        with Session(self.clones[who].path, Options(warn=unexpected)).reading() as ctx:
            plan = purging.purge(ctx, id)
            forget(History(ctx), plan.texts, plan.on_github)
            return purging.erase(ctx, plan, "origin" if rewrite else None)

    def rebase(self):
        """Main gains a line above all others, and Ada force-pushes her branch on top of it."""
        ada = self.clones["ada"]
        ada.git("switch", "main")
        ada.write("lib/cart.py", "# Upstream.\n" + ada.read("lib/cart.py")).commit()
        ada.git("rebase", "main", "fix")
        ada.git("push", "--force", "origin", "main", "fix")

    def update_code(self, who):
        self.clones[who].git("fetch")
        self.clones[who].git("reset", "--hard", "origin/fix")

    def share(self):
        for clone in self.clones.values():
            clone.api.push()
        for name in PEOPLE[:-1]:
            self.clones[name].api.fetch()

    def on_github(self):
        threads = (comment for thread in self.pr.threads for comment in thread.comments)
        bodies = (post.body for post in (*threads, *self.pr.reviews, *self.pr.comments))
        # An answer's heading quotes what it answers.
        return [re.sub(r"(?m)^### .*", "", body) for body in bodies]

    def history(self, who):
        """The database's rows, once it has caught up."""
        clone = self.clones[who]
        with Session(clone.path, Options(warn=unexpected)).reading() as ctx:
            History(ctx).sync()
        with closing(sqlite3.connect(clone.path / DATABASE)) as db:
            tables = ("review_info", "threads", "thread_comments")
            rows = {name: set(db.execute(f"SELECT * FROM {name}")) for name in tables}
            return rows | {"findings": {row[1:] for row in db.execute("SELECT * FROM findings")}}


def tip_text(repo):
    return repo.run("git", "grep", "-h", "", NOTES).stdout
