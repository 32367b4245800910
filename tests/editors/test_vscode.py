"""The packaged extension in real VS Code: code-server, driven through Chromium.

The steps are in `vscode_scenarios.cjs`. To keep screenshots, set SCREENSHOTS to a folder.
"""

import json
import os
import shlex
import shutil
import signal
import socket
import subprocess
from contextlib import suppress
from pathlib import Path
from string import ascii_lowercase

import httpx
import pytest

from teamwork import begin, inbox, review

HERE = Path(__file__).parent
EXTENSION = HERE.parents[1] / "plugins" / "vscode"
OUTER = dict(os.environ)
SETTINGS = {
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "telemetry.telemetryLevel": "off",
    "chat.disableAIFeatures": True,
    "extensions.autoCheckUpdates": False,
    "remote.autoForwardPorts": False,
    "workbench.quickOpen.closeOnFocusLost": False,
    "workbench.reduceMotion": "on",
    "workbench.editor.useModal": "off",
    "workbench.hover.delay": 1_000_000,
    "editor.hover.enabled": "off",
    "editor.cursorBlinking": "solid",
    "files.autoSave": "off",
    "comments.openView": "never",
    "editor.minimap.enabled": False,
    "editor.quickSuggestions": {"other": "off"},
    "diffEditor.useInlineViewWhenSpaceIsLimited": False,
}


@pytest.fixture(scope="session")
def vsix():
    if not (EXTENSION / "node_modules").is_dir():
        return None
    subprocess.run(["npm", "run", "--silent", "package"], cwd=EXTENSION, env=OUTER, check=True)
    return EXTENSION / "gitreview.vsix"


@pytest.fixture
def play(tmp_path, vsix, program, unavailable, until):
    """Open a folder in a fresh VS Code, and play a scenario there."""
    code_server = program("code-server", "code-server")
    chromium, node = program("chromium"), program("node")
    if vsix is None:
        unavailable("the extension's npm packages are missing: run .ci/editors")

    def run(scenario, folder, settings=None, by_agent=True):
        data = tmp_path / "vscode"
        # This is a remote window, in which the program's path counts only as the machine's setting.
        for scope, values in (("User", SETTINGS), ("Machine", settings or {})):
            (data / scope).mkdir(parents=True)
            (data / scope / "settings.json").write_text(json.dumps(values))
        # Extensions start only on the Node that comes with it. A person's comments must stay
        # theirs in an editor that an agent's shell started.
        path = os.pathsep.join([str(Path(code_server).parent), os.environ["PATH"]])
        env = os.environ | {"PATH": path, "EXTENSIONS_GALLERY": "{}"}
        env |= {"CLAUDECODE": "1"} if by_agent else {}
        # VS Code takes its extensions' PATH from a login shell.
        (tmp_path / "home" / ".profile").write_text(f"export PATH={shlex.quote(path)}\n")
        command = [code_server, "--user-data-dir", data, "--extensions-dir", data / "extensions"]
        package = shutil.copy(vsix, tmp_path)
        subprocess.run([*command, "--install-extension", package], env=env, check=True)

        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            address = f"127.0.0.1:{probe.getsockname()[1]}"
        command += ["--bind-addr", address, "--auth", "none", "--disable-workspace-trust"]
        command += ["--disable-telemetry", "--disable-update-check", "--disable-proxy"]
        with subprocess.Popen(command, env=env, start_new_session=True) as server:
            try:
                until(lambda: is_up(address))
                subprocess.run(
                    [node, HERE / "vscode_scenarios.cjs", scenario, address, folder],
                    env=os.environ
                    | {
                        "NODE_PATH": str(EXTENSION / "node_modules"),
                        "CHROMIUM": chromium,
                        "SCREENSHOTS": OUTER.get("SCREENSHOTS", str(tmp_path)),
                    },
                    timeout=900,
                    check=True,
                )
            finally:
                os.killpg(server.pid, signal.SIGKILL)

    return run


def is_up(address):
    with suppress(httpx.TransportError):
        return httpx.get(f"http://{address}/healthz", trust_env=False).status_code == 200


def test_a_thread_from_comment_to_resolution(play, repo):
    play("loop", repo.path)
    (thread,) = repo.api.threads(all=True).threads
    assert thread.status == "resolved"
    assert [comment.agent for comment in thread.comments] == [None, "claude", "claude", None]


def test_suggestions_unsaved_text_and_untrusted_markdown(play, repo):
    play("buffers", repo.path)
    assert "if items else 0" in repo.read("lib/cart.py")


def test_the_sidebar(play, repo):
    play("sidebar", repo.path)
    assert [review.name for review in repo.api.reviews()] == ["main"]


def test_both_sides_of_the_diff_editor(play, repo):
    play("diff", repo.path)
    assert [thread.side for thread in repo.api.threads().threads] == ["old", "new"]


def test_boxes_and_threads_stay_on_their_code_as_the_file_changes(play, repo):
    steps = [f'step_{n} = run({n}, "{ascii_lowercase[n:]}")' for n in range(1, 25)]
    steps[22] = ""
    repo.write("steps.py", "\n".join(steps) + "\n").commit()
    play("moving", repo.path)
    assert [thread.file for thread in repo.api.threads().threads] == ["stages.py"]


def test_unsent_text_keeps_its_readers_and_outlasts_a_reload(play, repo):
    play("unsent", repo.path)
    assert "Never mind." not in repo.every_object()


def test_a_reviewer_goes_from_the_inbox_to_a_verdict(play, repo, bob):
    begin(repo)
    repo.api.request("bob@example.com")
    play("reviewer", bob.path)
    assert inbox(repo) == {"fix": "changes_requested"}


def test_an_author_requests_sees_the_verdict_and_merges(play, repo, bob):
    repo.git("push", "--quiet", "origin", "main:release")
    begin(repo)
    play("author", repo.path, by_agent=False)
    assert review(repo).merged_as == repo.git("rev-parse", "origin/main")
    assert repo.git("-C", "../more", "branch", "--show-current") == "more"
    assert repo.read("README.md").endswith("Mine.\n")


def test_a_missing_program_and_a_missing_repository_are_explained(play, tmp_path, program):
    (tmp_path / "plain").mkdir()
    (tmp_path / "aside").symlink_to(Path(program("gitreview")).parent)
    play("unready", tmp_path / "plain", {"gitReview.path": str(tmp_path / "later" / "gitreview")})
    assert (tmp_path / "plain" / ".git" / "review").is_dir()
