"""The commands of /acpx:prompt, taken from its text and run with the real acpx and stub agents."""

import json
import os
import re
import sys
from pathlib import Path

import pytest

from sandbox import AVERAGE, CART, GUARDED
from skill_reader import PLUGINS, commands, filled

TOOLS = Path(__file__).parents[2] / ".tools"
# acpx downloads an adapter for a built-in name, so only names that the stub overrides may be run.
STUBBED = ("codex", "gemini")
AWKWARD = 'Is `x` {"safe"}? It\'s $(not) --expanded.\n\nÜber.'
FIXED = CART.replace(AVERAGE, GUARDED)


class Skill:
    def __init__(self, repo, folder):
        self.repo, self.folder = repo, folder

    def run(self, heading, start, agent="codex", status=0, **values):
        assert agent in STUBBED
        [line] = [each for each in commands("acpx:prompt", heading) if each.startswith(start)]
        if "MODEL" not in values:
            line = line.replace(" --model 'MODEL'", "")
        done = self.repo.run(*filled(line, DIR=self.folder, AGENT=agent, NAME=agent, **values))
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    def prompt(self, heading, agent, script, text=AWKWARD, **options):
        (self.folder / f"{agent}.json").write_text(json.dumps(script))
        (self.folder / f"{agent}-prompt.md").write_text(text, encoding="utf-8")
        return self.run(heading, "acpx", agent, **options).strip()

    def heard(self, agent):
        return json.loads((self.folder / f"{agent}.heard").read_text())

    def say(self, verb, thread, text, agent="codex"):
        (self.folder / "text.md").write_text(text)
        self.run("Peer", f"gitreview {verb}", agent, ID=thread)

    def threads(self):
        return json.loads(self.run("Peer", "gitreview list"))["threads"]


@pytest.fixture
def skill(repo, tmp_path):
    programs = [TOOLS / "acpx/node/bin", TOOLS / "acpx/node_modules/.bin"]
    assert all(folder.is_dir() for folder in programs), "`make test-acpx` installs these"
    os.environ["PATH"] = os.pathsep.join([*map(str, programs), os.environ["PATH"]])
    os.environ |= {"TMPDIR": str(tmp_path), "npm_config_offline": "true"}
    folder = Path(repo.run(*commands("acpx:prompt", "Prepare")[-1].split()).stdout.strip())
    stub = [sys.executable, str(Path(__file__).with_name("stub_agent.py"))]
    agents = {name: {"argv": [*stub, str(folder / f"{name}.json")]} for name in STUBBED}
    settings = Path(os.environ["HOME"], ".acpx/config.json")
    settings.parent.mkdir()
    # The skill's flags must win over a user's lax default.
    settings.write_text(json.dumps({"agents": agents, "defaultPermissions": "approve-all"}))
    return Skill(repo, folder)


def test_preparing_shows_the_version_the_agents_and_a_checkouts_own_settings(skill, repo):
    version = skill.run("Prepare", "acpx --version").strip()
    assert f"acpx@{version}`" in (PLUGINS / "acpx/skills/prompt/SKILL.md").read_text()
    assert set(STUBBED) < set(re.findall(r"Use (\S+) agent", skill.run("Prepare", "acpx --help")))
    settings = json.loads(skill.run("Prepare", "acpx config"))
    assert (tuple(settings["agents"]), settings["loaded"]["project"]) == (STUBBED, False)
    repo.write(".acpxrc.json", "{}")
    assert json.loads(skill.run("Prepare", "acpx config"))["loaded"]["project"]


def test_asking_passes_the_prompt_and_the_model(skill):
    assert skill.prompt("Ask", "codex", {"say": "Yes."}, MODEL="large[high]") == "Yes."
    assert skill.heard("codex") == {"model": "large[high]", "prompt": AWKWARD}


def test_an_agent_that_is_only_asked_may_not_edit(skill, repo):
    script = {"say": "I would guard it.", "write": ["lib/cart.py", FIXED]}
    assert skill.prompt("Ask", "codex", script, status=5) == "I would guard it."
    assert repo.read("lib/cart.py") == CART


def test_an_agent_that_fixes_may_edit(skill, repo):
    start = repo.tip("HEAD")
    assert (
        skill.prompt("Fix", "codex", {"say": "Done.", "write": ["lib/cart.py", FIXED]}) == "Done."
    )
    assert skill.run("Fix", "git status") == " M lib/cart.py\n"
    assert f"+{GUARDED}" in skill.run("Fix", "git diff", START=start)


def test_peers_leave_an_exchange_that_a_person_can_overrule(skill, repo):
    findings = {
        "codex": {"path": "lib/cart.py", "line": 12, "priority": "HIGH", "body": AWKWARD},
        "gemini": {"priority": "LOW", "body": "Use Decimal."},
    }
    for agent, finding in findings.items():
        answer = json.loads(
            skill.prompt("Ask", agent, {"say": json.dumps({"findings": [finding]})})
        )
        (skill.folder / f"{agent}-findings.json").write_text(json.dumps(answer["findings"]))
        skill.run("Peer", "gitreview comment", agent)
    ids = {thread["comments"][0]["agent"]: thread["id"] for thread in skill.threads()}
    repo.write("lib/cart.py", FIXED)
    skill.say("address", ids["codex"], "It returns 0.")
    skill.say("skip", ids["gemini"], "Floats will do.")
    skill.say("resolve", ids["codex"], "Good.")
    skill.say("reopen", ids["gemini"], "They round badly.", "gemini")
    skill.say("reply", ids["gemini"], "Ada, which?")

    def exchange():
        return {
            thread["id"]: (
                thread["waitingOn"],
                [(c["agent"], c["body"]) for c in thread["comments"]],
            )
            for thread in skill.threads()
        }

    settled = [("codex", AWKWARD), ("claude", "It returns 0."), ("codex", "Good.")]
    disputed = [("gemini", "Use Decimal."), ("claude", "Floats will do.")]
    disputed += [("gemini", "They round badly."), ("claude", "Ada, which?")]
    assert exchange() == {ids["codex"]: (None, settled), ids["gemini"]: ("reviewer", disputed)}
    repo.review("reopen", ids["codex"], "-m", "Raise instead.")
    repo.review("resolve", ids["gemini"])
    assert exchange() == {
        ids["codex"]: ("author", [*settled, (None, "Raise instead.")]),
        ids["gemini"]: (None, disputed),
    }
