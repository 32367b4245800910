"""Which programs a repository's set-up calls for, and the machine lacks."""

import os
import shutil
from collections.abc import Iterator
from fnmatch import fnmatch

from gitreview.hooks.rules import presets
from gitreview.model.safety import safe
from gitreview.service.service import Service


def report(service: Service) -> list[str]:
    missing = list(dict.fromkeys(_missing(service)))
    advice = "Tell the user that these are missing, and offer to help. Install nothing unasked."
    return ["MISSING_TOOLS_REPORT:", *missing, advice] if missing else []


def _missing(service: Service) -> Iterator[str]:
    uses_uv = "python" in presets(service.config)
    if not shutil.which("git-review"):
        yield "[CRITICAL] git-review is not on PATH. Run `pipx ensurepath`, or add its folder."
    if uses_uv and not shutil.which("uv"):
        yield "[CRITICAL] uv: the python rules send commands to it. Run `pipx install uv`."
    for name in " ".join(service.config.get("review.hooks.require", [])).split():
        if not shutil.which(name):
            yield f"[CRITICAL] {safe(name)}: review.hooks.require asks for it."
    urls = (values[-1] for key, values in service.config.items() if fnmatch(key, "remote.*.url"))
    has_token = os.environ.get("GH_TOKEN") or os.environ.get("GITHUB_TOKEN")
    if any("github.com" in url for url in urls) and not (has_token or shutil.which("gh")):
        yield (
            "[OPTIONAL] gh: `git review pr` signs in to GitHub with it, or with GH_TOKEN. "
            "See https://cli.github.com."
        )
    runners = ["prek"] if uses_uv else ["pre-commit", "prek"]
    has_checks = service.root and (service.root / ".pre-commit-config.yaml").exists()
    if has_checks and not any(map(shutil.which, runners)):
        yield (
            f"[OPTIONAL] {runners[0]}: there is a .pre-commit-config.yaml. "
            f"Run `pipx install {runners[0]}`."
        )
