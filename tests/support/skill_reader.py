"""The commands that a skill gives, to be run as they stand."""

import re
import shlex
from pathlib import Path

PLUGINS = Path(__file__).parents[2] / "plugins"


def commands(skill, heading):
    """The lines of the `sh` blocks under one heading of a skill such as `github:release`."""
    plugin, name = skill.split(":")
    text = (PLUGINS / plugin / "skills" / name / "SKILL.md").read_text()
    section = text.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    blocks = re.findall(r"```sh\n(.*?)\n *```", section, re.DOTALL)
    return [line.strip() for block in blocks for line in block.split("\n")]


def filled(line, **values):
    """Its words, with a value for each placeholder."""
    words = shlex.split(line)
    return [re.sub(r"\b[A-Z_]{2,}\b", lambda found: str(values[found[0]]), w) for w in words]
