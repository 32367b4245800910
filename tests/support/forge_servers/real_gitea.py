"""Run a real Gitea on loopback."""

import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

PROGRAM = Path(__file__).parents[3] / ".tools/gitea/bin/gitea"
PASSWORD = "only-for-these-tests"
SCOPES = ["write:repository", "write:issue", "read:user"]
SETTINGS = """\
RUN_USER = {user}
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[api]
MAX_RESPONSE_ITEMS = 10
[queue]
TYPE = channel
[indexer]
ISSUE_INDEXER_TYPE = db
[actions]
ENABLED = false
[log]
LEVEL = Warn
[cron.update_checker]
ENABLED = false
"""


class RealGitea:
    """Ada, Bob and Carol have accounts, and Root is its administrator."""

    def __init__(self, url):
        self.url = url
        self.http = httpx.Client(base_url=url, timeout=120, trust_env=False)
        self.tokens = {}

    def call(self, login, method, path, /, **fields):
        headers = {"Authorization": f"token {self.tokens[login]}"}
        done = self.http.request(method, f"/api/v1{path}", json=fields or None, headers=headers)
        assert done.is_success, done.text
        return done.json() if done.content else None

    def new_token(self, login, scopes):
        fields = {"name": f"token-{time.monotonic_ns()}", "scopes": scopes}
        done = self.http.post(f"/api/v1/users/{login}/tokens", json=fields, auth=(login, PASSWORD))
        return done.json()["sha1"]


@contextmanager
def running():
    """Gitea refuses root. `nobody` may reach neither the project nor pytest's folders."""
    account = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("nobody")
    with tempfile.TemporaryDirectory(prefix="gitea-", dir="/tmp") as name, socket.socket() as probe:
        folder = Path(name)
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        settings = folder / "app.ini"
        settings.write_text(SETTINGS.format(user=account.pw_name, folder=folder, port=port))
        program = shutil.copy(PROGRAM, folder)
        options = {
            "cwd": folder,
            "env": {"HOME": name, "USER": account.pw_name, "PATH": os.defpath},
        }
        if not os.getuid():
            for path in (folder, settings):
                os.chown(path, account.pw_uid, account.pw_gid)
            options |= {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
        log, gitea = folder / "output", RealGitea(f"http://127.0.0.1:{port}")
        with log.open("wb") as output, gitea.http:
            options |= {"stdout": output, "stderr": output}
            with subprocess.Popen([program, "web", "-c", settings], **options) as process:
                try:
                    _wait_for(gitea, process, log)
                    for login in ("root", "ada", "bob", "carol"):
                        command = [program, "admin", "user", "create", "-c", settings]
                        command += [f"--username={login}", f"--email={login}@example.com"]
                        command += [f"--password={PASSWORD}", "--must-change-password=false"]
                        subprocess.run(
                            command + ["--admin"] * (login == "root"), check=True, **options
                        )
                        gitea.tokens[login] = gitea.new_token(login, SCOPES)
                    gitea.tokens["owner"] = gitea.new_token("ada", ["all"])
                    yield gitea
                finally:
                    process.kill()


def _wait_for(gitea, process, log):
    deadline = time.monotonic() + 120
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if gitea.http.get("/api/v1/version").is_success:
                return
        time.sleep(0.2)
    raise AssertionError(f"Gitea did not start:\n{log.read_text()}")
