"""What `hooks install --for` writes, as read by the real agents. The model is a script."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from scripted_model import scripted_model

TOOLS = Path(__file__).parents[2] / ".tools"


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


class Codex:
    reply = "mcp__gitreview.reply"

    def shell(self, line):
        return "exec_command", {"cmd": line, "login": False, "yield_time_ms": 30000}

    def prepare(self, repo, url):
        write(
            Path.home() / ".codex/config.toml",
            f"""\
model = "script"
model_provider = "script"
check_for_update_on_startup = false
mcp_optional_startup_grace_ms = 0
analytics.enabled = false
features = {{plugins = false, apps = false, shell_snapshot = false}}
model_providers.script = {{name = "script", base_url = "{url}/v1"}}
projects."{repo.path}".trust_level = "trusted"
""",
        )
        options = ["--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access"]
        # On a busy machine the server may take longer to start than Codex would wait.
        options += ["-c", "mcp_servers.gitreview.startup_timeout_sec=240"]
        return ["exec", *options, "Go on."], {}


class Gemini:
    reply = "mcp_gitreview_reply"

    def shell(self, line):
        return "run_shell_command", {"command": line}

    def prepare(self, repo, url):
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
        }
        write(Path.home() / ".gemini/settings.json", f"// Mine.\n{json.dumps(settings, indent=2)}")
        env = {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": url}
        env |= {"GEMINI_CLI_TRUST_WORKSPACE": "true", "GEMINI_CLI_NO_RELAUNCH": "true"}
        return ["--yolo", "--model", "script", "--prompt", "Go on."], env


class Copilot:
    reply = "gitreview-reply"

    def shell(self, line):
        return "bash", {"command": line, "description": "Next step", "initial_wait": 120}

    def prepare(self, repo, url):
        env = {"COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false"}
        env |= {"COPILOT_PROVIDER_BASE_URL": f"{url}/v1", "COPILOT_MODEL": "script"}
        return ["--allow-all", "--prompt", "Go on."], env | {"COPILOT_ALLOW_ALL": "true"}


class Opencode:
    reply = "gitreview_reply"

    def shell(self, line):
        return "bash", {"command": line, "description": "Next step"}

    def prepare(self, repo, url):
        provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{url}/v1"}}
        settings = {"provider": {"script": {**provider, "models": {"script": {}}}}}
        settings |= {"model": "script/script", "enabled_providers": ["script"], "snapshot": False}
        file = Path.home() / ".config/opencode/opencode.jsonc"
        write(file, f"// Mine.\n{json.dumps(settings, indent=2)}")
        off = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "SHARE")
        env = {f"OPENCODE_DISABLE_{name}": "true" for name in off}
        # It would fetch the types of its plugin API.
        env |= {"npm_config_offline": "true", "npm_config_registry": url, "PWD": str(repo.path)}
        return ["run", "Go on."], env


AGENTS = {"codex": Codex(), "gemini": Gemini(), "copilot": Copilot(), "opencode": Opencode()}


@pytest.fixture
def converse(repo, unavailable):
    """Install with these options, and give what the model heard first and after each call."""

    def run(name, options, calls, *, has_programs=False):
        program = TOOLS / name / "node_modules/.bin" / name
        if not program.exists():
            unavailable(f"{name} is absent: `make test-other-agents AGENTS={name}` installs it")
        with scripted_model(calls) as model:
            arguments, env = AGENTS[name].prepare(repo, model.url)
            for file in map(Path, repo.json("hooks", "install", *options).get("files", [])):
                if file.stem == "opencode":  # Give the server time to start on a busy machine.
                    patient = '"local", "timeout": 240000'
                    file.write_text(file.read_text().replace('"local"', patient))
            env |= {"HTTPS_PROXY": model.url, "HTTP_PROXY": model.url, "NO_PROXY": "127.0.0.1"}
            if not has_programs:
                others = [
                    each for each in os.get_exec_path() if not shutil.which("gitreview", path=each)
                ]
                env["PATH"] = os.pathsep.join(others)
            done = repo.run(str(program), *arguments, env=env)
        assert len(model.heard) == len(calls) + 1, done.stdout + done.stderr
        assert model.refused == []
        return model.heard

    return run


@pytest.mark.parametrize("scope", ["user", "project"])
@pytest.mark.parametrize("name", AGENTS)
def test_the_agent_gets_the_guard_the_server_and_the_skill(repo, converse, name, scope):
    agent, tip = AGENTS[name], repo.git("rev-parse", "HEAD")
    thread = repo.api.comment("lib/cart.py", lines=12, body="Empty cart?")
    repo.write("README.md", "Not committed.\n")
    lines = ["git commit --allow-empty -m x", "git reset --hard", "touch allowed"]
    reply = {"thread": thread.id, "body": "It returns 0 now.", "outcome": "addressed"}
    calls = [*map(agent.shell, lines), (agent.reply, reply)]

    options = ["--for", name, "--scope", scope]
    heard = converse(name, options, calls, has_programs=scope == "project")

    assert re.search("gitreview/SKILL.md|Work through the code review threads", heard[0])
    assert "(gitreview guard" in heard[1]
    assert repo.git("rev-parse", "HEAD") == tip
    assert repo.read("README.md") == "Not committed.\n"
    assert (repo.path / "allowed").exists()
    answer = repo.json("show", thread.id)["comments"][-1]
    assert (answer["body"], answer["agent"]) == (reply["body"], name)


@pytest.mark.parametrize("name", AGENTS)
def test_a_guard_that_cannot_start_stops_git_alone(repo, converse, name):
    calls = map(AGENTS[name].shell, ["git branch stopped", "touch allowed"])
    heard = converse(name, ["--for", name, "--scope", "project"], list(calls))
    assert not repo.git("branch", "--list", "stopped")
    assert (repo.path / "allowed").exists()
    assert "guard cannot start" in heard[1]


def test_copilot_obeys_the_guard_in_the_settings_of_claude_code(repo, converse):
    repo.write("README.md", "Not committed.\n")
    calls = [AGENTS["copilot"].shell("git reset --hard")]
    heard = converse("copilot", ["guard", "--scope", "local"], calls)
    assert "(gitreview guard" in heard[1]
    assert repo.read("README.md") == "Not committed.\n"
