"""One command that writes to both stores."""

from test_leftovers import dying_at

from gitreview.store.log import SharedLog

import jobs
from forked import run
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
