"""`kill -9` at 200 random moments. KILLS sets another number, and KILLS_SEED other moments."""

import os
from random import Random

import pytest

from forked import Command
from jobs import JOBS, Trial, assert_sound, batch

KILLS = int(os.environ.get("KILLS", 200))
SEED = os.environ.get("KILLS_SEED", "1")


@pytest.mark.soak
@pytest.mark.parametrize("job", JOBS)
def test_killed_at_any_moment(repo, job):
    kill_and_recover(repo, job, wanted=KILLS // len(JOBS))


def test_killed_at_a_few_moments(repo):
    kill_and_recover(repo, batch, wanted=4)


def kill_and_recover(repo, job, wanted):
    trial, dice = Trial(repo, job), Random(f"{SEED} {job.__name__}")
    seconds, kills = trial.seconds, 0
    while kills < wanted:
        trial.reset()
        # One moment in each equal part of the run, so that no stretch of it is left out.
        delay = seconds * (kills + dice.random()) / wanted
        with Command(repo, trial.job.args) as command:
            done = command.kill(delay, whole_group=dice.random() < 0.5)
            assert done.was_killed or done.status == 0
            # A git that was left running is still at work here.
            trial.recover(was_acknowledged=not done.was_killed)
        assert_sound(repo)
        kills += done.was_killed
        seconds *= 1 if done.was_killed else 0.8
