"""`release detect-versions` and `release bump-version`."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from gitreview.compat.release.manifests import AT_ANY_DEPTH, AT_THE_TOP, Manifest, Unparsable
from gitreview.git.process import Git
from gitreview.model import paths
from gitreview.model.errors import InvalidInput
from gitreview.store.files import replace_files

_NOT_SOURCE = {"venv", "env", "node_modules", "__pycache__", "dist", "build"}
_NOT_SOURCE |= {"site-packages", "target"}
# No format needs any of these characters escaped.
_VERSION = re.compile(r"[0-9A-Za-z][0-9A-Za-z.+!_~-]*")
_CARGO = "Cargo.toml"


class VersionFile(NamedTuple):
    file: Path
    manifest: Manifest
    data: bytes
    version: str


class Survey(NamedTuple):
    found: dict[str, VersionFile]
    left: dict[str, str]
    """Files that are not this folder's to change, with the reason."""
    broken: dict[str, str]


def detect(folder: Path) -> tuple[dict[str, Any], list[str]]:
    """The document, and any warnings."""
    found, left, broken = _survey(folder)
    rows = [
        {"path": path, "current_version": each.version, "type": each.manifest.type}
        for path, each in found.items()
    ]
    warnings = [f"{path} is left out: {reason}" for path, reason in (broken | left).items()]
    return {"version_files": rows, "count": len(rows)}, warnings


def bump(folder: Path, version: str, named: Sequence[str]) -> dict[str, Any]:
    _check(version)
    survey = _survey(folder)
    chosen = _choose(folder, survey, named)
    skipped = ({} if named else survey.left) | dict(_stale_locks(folder, chosen, version))
    rows = [{"path": path, "reason": reason} for path, reason in skipped.items()]
    if not chosen:
        error = "no file in this folder states a version. Run it at the top of the project."
        return {"status": "failed", "error": error, "skipped": rows}
    changing = {path: each for path, each in chosen.items() if each.version != version}
    replace_files({each.file: _edited(path, each, version) for path, each in changing.items()})
    updated = [
        {"path": path, "old_version": each.version, "new_version": version}
        for path, each in chosen.items()
    ]
    return {"status": "success", "version": version, "updated": updated, "skipped": rows}


def _check(version: str) -> None:
    if not _VERSION.fullmatch(version):
        hint = "Use letters, digits and . + - only, as in 1.2.0 or 2.0.0-rc.1."
        raise InvalidInput("bad_version", f"{version!r} is no version", hint)
    if version[0] in "vV":
        hint = "Leave the v out: it belongs only in the tag."
        raise InvalidInput("bad_version", f"the version '{version}' starts with a v", hint)


def _choose(folder: Path, survey: Survey, named: Sequence[str]) -> dict[str, VersionFile]:
    wanted = [_name(os.path.relpath(folder / path, folder)) for path in named]
    # A broken file may hold the version too, so going on without it would be half a bump.
    for path in wanted or survey.broken:
        if path not in survey.found:
            reason = (survey.broken | survey.left).get(path, "it is not a detected version file")
            hint = "Put it right, or choose with `--files` among those that detect-versions lists."
            raise InvalidInput("bad_version_file", f"cannot bump {path}: {reason}", hint)
    return {path: each for path, each in survey.found.items() if path in wanted or not named}


def _edited(path: str, found: VersionFile, version: str) -> bytes:
    if data := found.manifest.with_version(found.data, version):
        return data
    raise InvalidInput(
        "bad_version_file",
        f"cannot bump {path}: its version, {found.version}, is not written as one plain text",
        "Write it without escapes, or leave the file out with `--files`.",
    )


def _stale_locks(
    folder: Path, chosen: dict[str, VersionFile], version: str
) -> Iterator[tuple[str, str]]:
    for each in chosen.values():
        for lock, command in each.manifest.locks:
            if each.version != version and (folder / lock).is_file():
                yield lock, f"it is a lock file: renew it with `{command}`"


def _survey(folder: Path) -> Survey:
    survey = Survey({}, {}, {})
    nested = sorted(_walk(folder))
    files = [*map(Path, AT_THE_TOP), *(file for file in nested if file.name in AT_ANY_DEPTH)]
    if (folder / _CARGO).is_file():
        files += [file for file in nested if file.name == _CARGO and file.parent.name]
    for file in _unignored(folder, [file for file in files if (folder / file).is_file()]):
        path, manifest = _name(file), (AT_THE_TOP | AT_ANY_DEPTH)[file.name]
        if not (folder / file).resolve().is_relative_to(folder.resolve()):
            survey.left[path] = "it is a link that leads out of this folder"
        elif file.name == _CARGO and file.parent.name:
            with suppress(OSError, Unparsable):
                if manifest.versions((folder / file).read_bytes()):
                    survey.left[path] = "this crate has its own version: bump it in its folder"
        else:
            try:
                if versions := manifest.versions(data := (folder / file).read_bytes()):
                    survey.found[path] = VersionFile(folder / file, manifest, data, versions[0])
            except OSError as error:
                survey.broken[path] = f"it cannot be read ({error.strerror})"
            except Unparsable as error:
                survey.broken[path] = f"it cannot be parsed ({error})"
    return survey


def _walk(folder: Path) -> Iterator[Path]:
    """A submodule is another project, so it is not entered."""
    for parent, folders, names in os.walk(folder):
        folders[:] = [
            name
            for name in folders
            if not (name.startswith(".") or name in _NOT_SOURCE)
            and not os.path.lexists(os.path.join(parent, name, ".git"))
        ]
        wanted = (name for name in names if name in AT_ANY_DEPTH or name == _CARGO)
        yield from (Path(parent, name).relative_to(folder) for name in wanted)


def _unignored(folder: Path, files: list[Path]) -> list[Path]:
    """Outside a repository git names none, so all count."""
    names = [os.fsencode(f"./{file.as_posix()}") for file in files]
    asked = b"".join(name + b"\0" for name in names)
    answer = Git(folder, os.environ).attempt("check-ignore", "--stdin", "-z", stdin=asked)
    ignored = set(answer.stdout.split(b"\0"))
    return [file for file, name in zip(files, names, strict=True) if name not in ignored]


def _name(file: str | Path) -> str:
    return paths.from_bytes(os.fsencode(Path(file).as_posix()))
