"""The marketplace and its plugins name only what exists, and work from their installed copies."""

import json
import os
import re
import shlex
import shutil
from pathlib import Path

import pytest

from claude_client import PROGRAM
from command_lines import unknown_words
from old_database import rows

ROOT = Path(__file__).parents[2]
MARKET = json.loads((ROOT / ".claude-plugin/marketplace.json").read_text())
PLUGINS = [plugin["name"] for plugin in MARKET["plugins"]]
SKILLS = sorted(ROOT.glob("plugins/*/skills/*/SKILL.md"))
POSTING = re.compile(
    r"gitreview (?:reviews (?:post|poll|pending-update)|pr post-|coderabbit trig|release create)"
)


def name_of(skill):
    return f"{skill.parents[2].name}:{skill.parent.name}"


@pytest.mark.parametrize("page", [*SKILLS, ROOT / "docs/agents.md"], ids=name_of)
def test_every_command_flag_and_skill_that_is_named_exists(page):
    text = page.read_text()
    lines = re.findall(r'(?:`|Bash\(|^ +)(?:gitreview|git review) ([^`)<"\n]+)', text, re.MULTILINE)
    assert lines
    for line in lines:
        assert unknown_words(shlex.split(line.removesuffix(":*"))) == [], line
    assert set(re.findall(r"`/(\w+:[\w-]+)", text)) <= set(map(name_of, SKILLS))


def test_no_skill_posts_unconfirmed():
    posting = [skill for skill in SKILLS if POSTING.search(skill.read_text())]
    assert {skill.parents[2].name for skill in posting} == {"github"}
    for skill in posting:
        _, header, body = skill.read_text().split("---\n", 2)
        assert "disable-model-invocation: true" in header
        assert not POSTING.search(header)
        assert body.index("**Confirm.**") < POSTING.search(body).start()


def test_a_dry_run_of_a_release_ends_before_anything_changes():
    text = (ROOT / "plugins/github/skills/release/SKILL.md").read_text()
    plan, _ = text.split("**With `--dry-run`, stop here.**")
    assert not re.search(r"release (bump|create)|git (switch|commit|push)|pr (create|merge)", plan)
    assert re.findall(r"\w+ \w+ `?--admin", text) == ["Never use `--admin"]
    assert text.count("--admin") == 1


def test_the_columns_that_are_taught_exist(repo):
    repo.review("db", "sync")
    manual = (ROOT / "docs/analytics.md").read_text()
    tables = re.findall(r"^\| `(\w+)` \| An? .*? \| (.*) \|$", manual, re.MULTILINE)
    assert len(tables) == 7
    for table, described in tables:
        columns = {row[1] for row in rows(repo, f"PRAGMA table_info({table})")}
        named = set(re.findall(r"`(\w+)`", re.sub(r"\(.*?\)|;.*", "", described)))
        assert columns - named <= ({"id", "words"} if table == "findings" else set())
        assert named <= columns


@pytest.fixture
def claude(repo, unavailable):
    if not PROGRAM.exists():
        unavailable("the claude program is absent: `make validate-plugins` installs it")

    def run(*args):
        quiet = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        done = repo.run(str(PROGRAM), "plugin", *args, env=quiet)
        assert done.returncode == 0, done.stdout + done.stderr

    return run


@pytest.mark.soak
def test_each_plugin_validates_installs_and_runs_from_its_copy(repo, claude, tmp_path):
    source = tmp_path / "source"
    for folder in (".claude-plugin", *(f"plugins/{name}" for name in PLUGINS)):
        shutil.copytree(ROOT / folder, source / folder)
    claude("validate", "--strict", str(source))
    claude("marketplace", "add", str(source))
    for name in PLUGINS:
        claude("validate", "--strict", str(source / "plugins" / name))
        claude("install", f"{name}@gitreview")
    shutil.rmtree(source)
    cache = Path(os.environ["HOME"], ".claude/plugins/cache/gitreview")
    assert len(list(cache.glob("*/*/skills/*/SKILL.md"))) == len(SKILLS)

    repo.api.comment("lib/cart.py", lines=12, body="Empty cart?")
    said = {}
    for file in cache.glob("*/*/hooks/hooks.json"):
        for event, groups in json.loads(file.read_text())["hooks"].items():
            payload = {"cwd": str(repo.path), "hook_event_name": event, "tool_name": "Bash"}
            payload["tool_input"] = {"command": "git commit -m x"}
            for hook in (hook for group in groups for hook in group["hooks"]):
                env = {"CLAUDE_PLUGIN_ROOT": str(file.parents[1])}
                done = repo.run("sh", "-c", hook["command"], stdin=json.dumps(payload), env=env)
                assert done.returncode == 0, done.stderr
                said[file.parents[2].name, event] = done.stdout
    assert '"deny"' in said["guard", "PreToolUse"]
    assert "Empty cart?" in said["review", "UserPromptSubmit"]
    assert "Empty cart?" in said["review", "Stop"]

    [file] = cache.glob("review/*/.mcp.json")
    server = json.loads(file.read_text())["mcpServers"]["gitreview"]
    assert repo.run(server["command"], *server["args"]).returncode == 0
