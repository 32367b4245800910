"""Run `git review web`, and a Chromium that can reach nothing else."""

import os
import shutil
import signal
import subprocess
from contextlib import contextmanager
from urllib.parse import urlsplit

_QUIET = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync", "--disable-lcd-text"),
    *("--disable-background-networking", "--disable-component-update", "--no-proxy-server"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class Server:
    def __init__(self, repo, *args, env=None):
        command = ["git-review", "web", "--no-open", *map(str, args)]
        self.process = subprocess.Popen(
            command,
            cwd=repo.path,
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.address = self.process.stdout.readline().strip()
        assert self.address, self.process.communicate()[1]
        self.port = urlsplit(self.address).port
        self.origin = f"http://127.0.0.1:{self.port}"

    def stop(self):
        """As Ctrl-C does. Gives what it printed on standard error."""
        if self.process.returncode is not None:
            return ""
        self.process.send_signal(signal.SIGINT)
        try:
            return self.process.communicate(timeout=20)[1]
        finally:
            self.process.kill()


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET)
        try:
            yield browser
        finally:
            browser.close()
