"""Run the command line in a fork, which starts at once and can be killed or confined."""

import ctypes
import gc
import os
import select
import signal
import subprocess
import sys
import time
import traceback
from contextlib import suppress
from functools import cache, partialmethod
from typing import NamedTuple

from gitreview.cli import main

from preloaded import import_everything

CRASHED = 70


class Done(NamedTuple):
    status: int
    output: str
    seconds: float

    @property
    def was_killed(self):
        return self.status == -signal.SIGKILL


# Commands import late, and a kill should land in their work instead.
load_everything = cache(import_everything)


class Command:
    """Leaving the block waits for every process that the command began."""

    def __init__(self, repo, args, prepare=None):
        load_everything()
        # Each descendant inherits this pipe, so it closes when the last of them has ended.
        self._pipe, theirs = os.pipe()
        self._began = time.monotonic()
        self._pid = os.fork()
        if not self._pid:
            self._become(repo, args, prepare, theirs)
        with suppress(OSError):
            os.setpgid(self._pid, self._pid)
        os.close(theirs)

    def _become(self, repo, args, prepare, pipe):
        status = CRASHED
        try:
            gc.disable()
            os.setpgid(0, 0)
            os.chdir(repo.path)
            os.set_inheritable(pipe, True)
            subprocess.Popen.__init__ = partialmethod(subprocess.Popen.__init__, close_fds=False)
            sys.stdout = sys.stderr = open(pipe, "w", closefd=False)  # noqa: SIM115
            if prepare:
                prepare()
            status = main.run(args)
        except BaseException:
            traceback.print_exc()
        finally:
            with suppress(OSError):
                sys.stdout.flush()
            os._exit(status)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._output()
        os.close(self._pipe)

    def _output(self):
        chunks = []
        while True:
            if not select.select([self._pipe], [], [], 120)[0]:
                os.killpg(self._pid, signal.SIGKILL)
                raise AssertionError("the command hangs")
            if not (chunk := os.read(self._pipe, 1 << 16)):
                return b"".join(chunks).decode()
            chunks.append(chunk)

    def _reap(self, output):
        status = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
        return Done(status, output, time.monotonic() - self._began)

    def wait(self):
        return self._reap(self._output())

    def kill(self, after, whole_group):
        """Killed alone, it leaves its git running."""
        time.sleep(max(0, self._began + after - time.monotonic()))
        with suppress(ProcessLookupError, PermissionError):
            (os.killpg if whole_group else os.kill)(self._pid, signal.SIGKILL)
        return self._reap("")


def run(repo, *args, prepare=None):
    with Command(repo, args, prepare) as command:
        return command.wait()


def succeed(repo, *args, prepare=None):
    done = run(repo, *args, prepare=prepare)
    assert done.status == 0, done.output
    return done


def obey_modes():
    """Root gives up its right to write anywhere, for this process and the programs it starts."""
    if os.geteuid():
        return
    libc = ctypes.CDLL(None, use_errno=True)
    drop_from_bounding_set, dac_override, version_3 = 24, 1, 0x20080522
    libc.prctl(drop_from_bounding_set, dac_override, 0, 0, 0)
    header, sets = (ctypes.c_uint32 * 2)(version_3, 0), (ctypes.c_uint32 * 6)()
    assert libc.capget(header, sets) == 0
    for n in range(3):
        sets[n] &= ~(1 << dac_override)
    assert libc.capset(header, sets) == 0
