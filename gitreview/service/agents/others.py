"""Set up the guard, the MCP server and the skill for an agent other than Claude Code."""

from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec

from gitreview.git.repository import Repository
from gitreview.model.errors import InvalidInput
from gitreview.service.agents.edits import Edits, remove_empty_folders, shown
from gitreview.service.agents.launching import program_folder
from gitreview.service.agents.layouts import LAYOUTS, Layout, Site, named_folders
from gitreview.service.agents.parts import Part


class Change(msgspec.Struct, frozen=True):
    files: list[str]
    """Those that were written or deleted."""
    added: list[str]
    removed: list[str]
    installed: list[str]


def site_of(agent: str, scope: str) -> Site:
    if scope == "user":
        return Site(agent, None, program_folder())
    return Site(agent, Repository(Path.cwd(), inherit=True).root or Path.cwd(), None)


def install(site: Site, names: Sequence[str]) -> Change:
    files, added, installed = _edit(site, names, lambda part, data: part.added_to(data))
    return Change([shown(file) for file in files], added, [], installed)


def uninstall(site: Site, names: Sequence[str]) -> Change:
    files, removed, installed = _edit(
        site, names, lambda part, data: part.removed_from(data) if part.is_in(data) else data
    )
    for file in files:
        remove_empty_folders(file, kept=[site.project or Path.home(), *named_folders()])
    return Change([shown(file) for file in files], [], removed, installed)


def _edit(
    site: Site, names: Sequence[str], edited: Callable[[Part, bytes], bytes]
) -> tuple[list[Path], list[str], list[str]]:
    """The files and the parts that changed, and the parts that are there afterwards."""
    for name in names:
        if name not in Layout._fields:
            raise InvalidInput(
                "unknown_hook",
                f"there is no '{name}' for {site.agent}",
                f"Choose from {', '.join(Layout._fields)}.",
            )
    edits, changed, installed = Edits(), [], []
    for name, part in LAYOUTS[site.agent](site)._asdict().items():
        with edits.reading(part.file) as old:
            new = edited(part, old) if name in (names or Layout._fields) else old
            edits.write(part.file, new)
            changed += [name] * (new != old)
            installed += [name] * part.is_in(new)
    return edits.save(), changed, installed
