"""Put a script among git's hooks, and keep the one that was there."""

import re
from pathlib import Path

from gitreview.git.repository import Repository
from gitreview.model.errors import Refused

KEPT_SUFFIX = ".before-review"
# How a script that serves several hooks finds out which one it is.
_OWN_NAME = re.compile(rb"basename|\$\{0##|case\s+\"?\$0|argv\[0\]")


class HookScript:
    def __init__(self, repo: Repository, name: str, mark: str) -> None:
        """Ours is known by its `mark`, and must itself run the one that is kept."""
        self._repo, self._mark = repo, mark
        self.file = repo.hooks_dir() / name
        self._kept = self.file.with_name(name + KEPT_SUFFIX)

    @property
    def is_ours(self) -> bool:
        return self.file.is_file() and self._mark.encode() in self.file.read_bytes()

    def install(self, script: str, by_hand: str) -> None:
        hook, kept = self.file, self._kept
        if self._repo.setting("core.hookspath") and not hook.is_relative_to(self._repo.common_dir):
            message = f"core.hooksPath puts hooks in {hook.parent}, which is not this clone's alone"
            raise Refused("foreign_hooks", message, by_hand)
        is_foreign = _exists(hook) and not self.is_ours
        if is_foreign and _exists(kept):
            message = f"both {hook} and {kept.name} are other programs'"
            raise Refused("foreign_hooks", message, by_hand)
        if is_foreign and hook.is_file() and _OWN_NAME.search(hook.read_bytes()):
            message = f"{hook} goes by its own name, so it cannot be moved"
            raise Refused("foreign_hooks", message, by_hand)
        hook.parent.mkdir(exist_ok=True)
        aside = hook.with_name(f"{hook.name}.new")
        aside.write_text(script, encoding="utf-8", newline="\n")
        aside.chmod(0o755)
        if is_foreign:
            hook.rename(kept)
        aside.replace(hook)

    def remove(self) -> None:
        if self.is_ours:
            self.file.unlink()
            if _exists(self._kept):
                self._kept.rename(self.file)


def _exists(file: Path) -> bool:
    return file.is_symlink() or file.exists()
