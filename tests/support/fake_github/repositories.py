"""Repositories, their names and their forks."""

from .pulls import Pull
from .storage import Storage


class Repository:
    def __init__(self, hub, full_name, path, parent=None):
        self.hub, self.parent = hub, parent
        self.id, self.node_id = hub.register(self, "R")
        self.storage = Storage(path)
        self.pulls = {}
        self.releases = []
        self.grants = {}
        self.deleted = False
        self.rename(full_name)

    @property
    def full_name(self):
        return f"{self.owner}/{self.name}"

    @property
    def url(self):
        return f"{self.hub.web}/{self.full_name}"

    @property
    def default_branch(self):
        return self.storage.git("symbolic-ref", "--short", "HEAD")

    def rename(self, full_name):
        """Earlier names keep leading here."""
        self.owner, self.name = full_name.split("/")
        self.hub.repositories[full_name.lower()] = self

    def fork(self, full_name, path):
        """`path` is a bare clone of this repository."""
        return Repository(self.hub, full_name, path, parent=self)

    def delete(self):
        self.deleted = True

    def grant(self, user, permission):
        self.grants[self.hub.user(user)] = permission

    def permission(self, user):
        return "none" if self.deleted else self.grants.get(user, user.permission)

    def open_pull(self, head, base="main", author="ada", *, number=None, fork=None, **details):
        number = number or max(self.pulls, default=0) + 1
        pull = Pull(self, number, fork or self, head, base, self.hub.user(author), **details)
        self.pulls[number] = pull
        return pull
