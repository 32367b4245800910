"""Hold each command of a shell line to the user's own rules."""

import os
import time
from fnmatch import fnmatchcase
from typing import NamedTuple

from gitreview.guard import gitcall
from gitreview.guard.shell.flow import Shell
from gitreview.guard.shell.reading import parse
from gitreview.guard.shell.scope import Call, Result
from gitreview.hooks import protocol

_SECONDS = 5
_SECTION = "review.rule."


class Rule(NamedTuple):
    name: str
    patterns: list[str]
    message: str
    decision: str = "deny"

    def matches(self, call: Call) -> bool:
        """A pattern's words match the command's first words, one for one."""
        words = [call.name.lower(), *call.argv[1:]]
        return any(
            0 < len(wanted) <= len(words) and all(map(fnmatchcase, words, wanted))
            for wanted in map(str.split, self.patterns)
        )


_PRESETS = {
    "python": [
        Rule("python", ["python", "python[23]", "python3.*"], "Use `uv run` instead."),
        Rule("pip", ["pip", "pip3", "pip3.*"], "Use `uv add`, or `uvx` to run a tool."),
        Rule("pre-commit", ["pre-commit"], "Use `prek` instead."),
    ]
}


def presets(config: gitcall.Config) -> list[str]:
    """An empty value clears the list, so that a repository can opt out."""
    names: list[str] = []
    for value in config.get("review.hooks.preset", []):
        names = [*names, value.lower()] if value else []
    return names


def configured(config: gitcall.Config) -> list[Rule]:
    found = []
    for key, patterns in config.items():
        if key.startswith(_SECTION) and key.endswith(".command"):
            name = key.removeprefix(_SECTION).removesuffix(".command")
            message = config.get(f"{_SECTION}{name}.message", ["Ask the user what to do."])[-1]
            decision = config.get(f"{_SECTION}{name}.decision", ["deny"])[-1].lower()
            found.append(Rule(name, patterns, message, decision))
    for name in presets(config):
        if name not in _PRESETS:
            raise ValueError(f"review.hooks.preset is '{name}'. The only preset is 'python'.")
        found += _PRESETS[name]
    return found


class _Follower(Shell):
    def __init__(self, rules: list[Rule], cwd: str, deadline: float) -> None:
        super().__init__(cwd, dict(os.environ), deadline)
        self._rules = rules
        self.broken: dict[str, str] = {}

    def start(self, call: Call) -> Result:
        rule = next((rule for rule in self._rules if rule.matches(call)), None)
        if rule and rule.decision != "allow":
            reason = f"`{call.name[:100]}` is against a rule here. {rule.message}"
            decision = "ask" if rule.decision == "ask" else "deny"
            self.broken.setdefault(decision, f"{reason} (gitreview rules: {rule.name})")
        return super().start(call)


def rules() -> None:
    call = protocol.ShellCall()
    line, cwd = call.read()
    deadline = time.monotonic() + _SECONDS
    if line and (in_force := configured(gitcall.read_config(cwd, deadline))):
        follower = _Follower(in_force, cwd, deadline)
        follower.run(parse(line))
        if follower.broken:
            call.decide(*max(follower.broken.items()))
