"""Start our programs as forks of one process that has imported them already.

Importing is most of what a command costs. A fork is still a process of its own, with its own
folder, environment, pipes and exit status, and it enters by the installed entry point. What it
cannot show is a fault of start-up, so tests marked `real_program` do without it.
"""

import atexit
import gc
import os
import pickle
import pkgutil
import shutil
import signal
import socket
import subprocess
import sys
import sysconfig
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from importlib.metadata import distribution

SCRIPTS = sysconfig.get_path("scripts")
PROGRAMS = {"git-review", "gitreview", "gitreview-hook"}
# These read the environment as they are imported, or are large and seldom started.
NOT_PRELOADED = ("gitreview.__main__", "gitreview.tui", "gitreview.mcp")
# Python reads these once, as it starts.
START_UP = ("PYTHON", "LC_", "LANG", "LD_")
PIPE = subprocess.PIPE

launcher = None
"""Set while a test may use one."""


def start(command, *, cwd, env, stderr=PIPE):
    """A process with pipes for its input and output: a fork where that will do."""
    if launcher and (argv := launcher.recognise(command, env)):
        return Fork(launcher, argv, cwd, env, stderr)
    return subprocess.Popen(command, cwd=cwd, env=env, stdin=PIPE, stdout=PIPE, stderr=stderr)


class Launcher:
    def __init__(self, env):
        self._env, self._process = env, None
        self._socket, self._theirs = socket.socketpair()

    def fork(self, streams):
        if not self._process:
            command, env = [sys.executable, "-P", __file__], self._env
            self._process = subprocess.Popen(command, stdin=self._theirs, env=env, cwd=env["HOME"])
            self._theirs.close()
        socket.send_fds(self._socket, [b"!"], streams)

    def close(self):
        self._socket.close()
        self._theirs.close()
        if self._process:
            self._process.wait()

    def recognise(self, command, env):
        """The arguments that one of our programs would get from this command, if any would."""
        program, *args = map(os.fsdecode, command)
        # Git answers `--help` itself.
        if program == "git" and args[:1] == ["review"] and args[1:2] != ["--help"]:
            program, args = "git-review", args[1:]
        if program not in PROGRAMS or start_up_settings(env) != start_up_settings(self._env):
            return None
        script = os.path.join(SCRIPTS, program)
        return [script, *args] if shutil.which(program, path=env["PATH"]) == script else None


def start_up_settings(env):
    return {name: value for name, value in env.items() if name.startswith(START_UP)}


class Fork:
    """As much of `subprocess.Popen` as the tests use."""

    def __init__(self, launcher, argv, cwd, env, stderr):
        self.args, self.returncode = argv, None
        (their_input, input), (output, their_output) = os.pipe(), os.pipe()
        errors, their_errors = os.pipe() if stderr == PIPE else (None, os.dup(2))
        self._channel, theirs = socket.socketpair()
        streams = [their_input, their_output, their_errors, theirs.detach()]
        launcher.fork(streams)
        for stream in streams:
            os.close(stream)
        self.stdin, self.stdout = os.fdopen(input, "wb"), os.fdopen(output, "rb")
        self.stderr = errors and os.fdopen(errors, "rb")
        self.pid = self._receive()
        self._channel.sendall(pickle.dumps((argv, cwd, dict(env))))

    def _receive(self):
        number = self._channel.recv(4, socket.MSG_WAITALL)
        assert number, "the launcher has ended"
        return int.from_bytes(number, signed=True)

    def wait(self, timeout=None):
        if self.returncode is None:
            self._channel.settimeout(timeout)
            self.returncode = self._receive()
            self._channel.close()
        return self.returncode

    def kill(self):
        if self.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)

    def communicate(self, input, timeout):
        with ThreadPoolExecutor() as pool:
            pool.submit(self._feed, input)
            outputs = [pool.submit(stream.read) for stream in (self.stdout, self.stderr)]
            try:
                self.wait(timeout)
            finally:
                self.kill()
            return [output.result() for output in outputs]

    def _feed(self, input):
        with suppress(BrokenPipeError), self.stdin:
            self.stdin.write(input)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for stream in filter(None, (self.stdin, self.stdout, self.stderr)):
            stream.close()
        self.wait()


def import_everything(name="gitreview"):
    module = import_module(name)
    for below in pkgutil.iter_modules(getattr(module, "__path__", []), f"{name}."):
        if below.name not in NOT_PRELOADED:
            import_everything(below.name)


def serve():
    """Fork for each request, and report the fork's id and then its status."""
    import_everything()
    import_module("httpcore")
    entries = {point.name: point.load() for point in distribution("gitreview").entry_points}
    gc.freeze()
    requests, channels = socket.socket(fileno=os.dup(0)), {}

    def report(channel, number):
        with suppress(OSError):
            os.write(channel, number.to_bytes(4, signed=True))

    def reap(*_):
        with suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                channel = channels.pop(ended[0])
                report(channel, os.waitstatus_to_exitcode(ended[1]))
                os.close(channel)

    signal.signal(signal.SIGCHLD, reap)
    while streams := socket.recv_fds(requests, 1, 4)[1]:
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
        if pid := os.fork():
            channels[pid] = streams.pop()
            report(channels[pid], pid)
            for stream in streams:
                os.close(stream)
        else:
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            for other in (requests.detach(), *channels.values()):
                os.close(other)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])
        if not pid:
            become(entries, *streams)


def become(entries, stdin, stdout, stderr, channel):
    status = 1
    try:
        for number, stream in enumerate((stdin, stdout, stderr)):
            os.dup2(stream, number)
            os.close(stream)
        with open(channel, "rb") as request:
            sys.argv, cwd, env = pickle.load(request)
        os.chdir(cwd)
        os.environ.clear()
        os.environ.update(env)
        time.tzset()
        sys.stdin = sys.__stdin__ = reopened(sys.stdin, "r")
        sys.stdout = sys.__stdout__ = reopened(sys.stdout, "w")
        sys.stderr = sys.__stderr__ = reopened(sys.stderr, "w", buffering=1)
        sys.exit(entries[os.path.basename(sys.argv[0])]())
    except SystemExit as end:
        status = end.code or 0
    except BaseException:
        traceback.print_exc()
    finally:
        # Taking every module apart would cost more than most commands do.
        atexit._run_exitfuncs()
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError, ValueError):
                stream.flush()
        os._exit(status)


def reopened(stream, mode, **options):
    """A standard stream remembers what kind of file it was opened on."""
    text = {"encoding": stream.encoding, "errors": stream.errors, "newline": "\n"}
    return open(stream.fileno(), mode, closefd=False, **text, **options)


if __name__ == "__main__":
    serve()
