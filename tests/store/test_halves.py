"""One command that writes to both stores."""

import threading

import pytest
from test_leftovers import dying_at

from gitreview.git.process import Git
from gitreview.store.log import SharedLog

import jobs
from forked import Command, run
from hook_support import pause_next_ref_move, script
from jobs import Trial


def mixed_batch(repo):
    repo.write(".gitignore", ".env\n").write(".env", "A=1\n")
    items = (
        '[{"path": ".env", "line": 1, "body": "a"}, {"path": "README.md", "line": 1, "body": "b"}]'
    )
    repo.write("../batch.json", items)
    return jobs.Job(("comment", "--batch", "../batch.json"), is_repeatable=False)


def test_killed_between_the_private_and_the_shared_half(repo):
    trial = Trial(repo, mixed_batch)
    trial.reset()
    assert run(repo, *trial.job.args, prepare=dying_at(SharedLog, "move")).was_killed
    trial.recover(was_acknowledged=False)


@pytest.mark.parametrize("job", [mixed_batch, jobs.submit, jobs.comment])
def test_killed_while_its_git_goes_on_to_move_the_shared_ref(repo, job):
    trial = Trial(repo, job)
    trial.reset()
    pause_next_ref_move(repo)
    with Command(repo, trial.job.args) as command:
        repo.read(".git/locked")
        assert command.kill(0, whole_group=False).was_killed
        threading.Timer(0.5, repo.write, (".git/go", "")).start()
        assert jobs.contents(repo) == trial.after


def test_interrupted_just_after_the_shared_ref_moved(repo):
    def interrupt_after_the_move():
        move = SharedLog.move

        def moving(*args):
            move(*args)
            raise KeyboardInterrupt

        SharedLog.move = moving

    trial = Trial(repo, mixed_batch)
    trial.reset()
    assert run(repo, *trial.job.args, prepare=interrupt_after_the_move).status == 130
    assert jobs.contents(repo) == trial.after


def test_interrupted_while_its_git_starts(repo):
    """Git is then out of reach, and goes on."""

    def interrupt_the_start():
        start = Git.start

        def starting(git, *args, **options):
            process = start(git, *args, **options)
            if "update-ref" in args and "private.git" not in git.env.get("GIT_DIR", ""):
                starting.process = process
                raise KeyboardInterrupt
            return process

        Git.start = starting

    trial = Trial(repo, mixed_batch)
    trial.reset()
    script(repo.path / ".git/hooks/reference-transaction", 'rm "$0"; sleep 0.3')
    assert run(repo, *trial.job.args, prepare=interrupt_the_start).status == 130
    assert jobs.contents(repo) == trial.after
