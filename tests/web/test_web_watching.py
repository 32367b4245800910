"""The watcher, with the system's reports played by the test, so that nothing waits on a clock."""

from threading import Event

import pytest
import watchfiles

from gitreview.service.browser import watching, worktrees
from gitreview.service.service import Service


@pytest.fixture
def follow(monkeypatch):
    """Takes a step between ticks. Gives the folders of each watch, and the count of changes."""

    def run(changes, *steps):
        stop, left, watches = Event(), list(steps), []

        def watch(*folders, **_):
            watches.append(set(folders))
            yield set()
            while left:
                left.pop(0)()
                yield set()
            stop.set()

        monkeypatch.setattr(watchfiles, "watch", watch)
        count = len(list(changes.follow(stop)))
        return watches, count

    return run


def test_a_folder_without_files_is_watched_unless_git_ignores_it(repo, follow):
    repo.write(".gitignore", "build/\n*.pyc\n").write("build/a/b.o", "").write("lib/old/a.pyc", "")
    (repo.path / "empty/too").mkdir(parents=True)
    (folders,), _ = follow(watching.Changes(Service.open(repo.path)))
    inside = {each.relative_to(repo.path).as_posix() for each in folders}
    expected = {".", "lib", "lib/old", "empty", "empty/too"}
    assert {each for each in inside if ".git" not in each} == expected


def test_a_change_that_was_not_reported_has_its_folder_watched(repo, follow, monkeypatch):
    monkeypatch.setattr(watching, "_UNPROMPTED_SECONDS", 0)
    monkeypatch.setattr(watching, "_UNPROMPTED_RESTS", 0)
    changes = watching.Changes(Service.open(repo.path))
    watches, _ = follow(changes, lambda: repo.write("new/a.py", ""))
    assert repo.path / "new" in watches[-1]


def test_git_is_asked_if_a_folders_name_cannot_be_watched(repo, monkeypatch):
    def refuse(*_, **__):
        raise UnicodeEncodeError("utf-8", "\udcff", 0, 1, "surrogates not allowed")

    monkeypatch.setattr(watchfiles, "watch", refuse)
    monkeypatch.setattr(watching, "_WITHOUT_REPORTS_SECONDS", 0)
    changes = watching.Changes(Service.open(repo.path))
    repo.write("new.py", "")
    assert next(changes.follow(Event())) is None


def test_a_new_worktree_for_a_branch_is_a_change(repo, follow):
    repo.git("branch", "fix")
    changes = watching.Changes(Service.open(repo.path))
    repo.worktree("other", "fix")
    (folders,), count = follow(changes)
    assert count == 1
    assert repo.path / ".git/worktrees" in folders


def test_a_worktree_that_is_made_anew_is_watched_anew(repo, follow):
    other, service = repo.worktree("other", "-b", "fix"), Service.open(repo.path)
    changes = watching.Changes(service)
    changes.include(worktrees.holding(service, "fix"))
    watches, _ = follow(
        changes,
        lambda: repo.git("worktree", "remove", other.path),
        lambda: repo.worktree("other", "fix"),
    )
    assert [other.path in each for each in watches] == [True, False, True]
