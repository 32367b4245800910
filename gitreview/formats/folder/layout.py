"""Where the folder is, what its files are called, and how they are written."""

import hashlib
import json
import os
import re
import stat
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, unquote

from gitreview.inputs import structs
from gitreview.inputs.jsonfile import JsonFile
from gitreview.model import paths
from gitreview.model.errors import InvalidInput, Refused
from gitreview.store.files import replace_file
from gitreview.workflow.core.context import Context

NAME = ".review"
LOG, VIEW, STATE = ".log.jsonl", ".view.json", "state.json"

# What some file system refuses or hides, and a percent sign that would read as an escape.
_UNFIT = re.compile(
    r'[\x00-\x1f\x7f/\\:*?"<>|]|%(?=[0-9a-f]{2})|^\.|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)).',
    re.IGNORECASE,
)
_STEM_BYTES = 200


def stem_of(name: str) -> str:
    """A review's name as the start of a file's name: `feat/x` is `feat%2Fx`."""
    stem = _UNFIT.sub(lambda match: f"%{ord(match[0]):02X}", name)
    return stem if len(stem.encode()) <= _STEM_BYTES else distinct_stem_of(name)


def distinct_stem_of(name: str) -> str:
    """For a name that is too long, or that differs from another in case alone."""
    return (
        f"{quote(name, safe='').lstrip('.')[:60]}~{hashlib.sha256(name.encode()).hexdigest()[:8]}"
    )


def name_of(stem: str) -> str:
    text = os.fsencode(stem).decode(errors="replace")
    name = unquote(text) if stem_of(unquote(text)) == text else text
    return re.sub(r"[\x00-\x1f\x7f]", " ", name).strip() or "review"


class Folder:
    def __init__(self, ctx: Context, given: str | None) -> None:
        here, self._root = ctx.repo.folder, ctx.repo.root
        path = _nearest(here, self._root) if given is None else Path(os.path.abspath(here / given))
        if path.name != NAME and _is_workspace(path, self._root):
            path /= NAME
        if path.is_symlink():
            raise _link(path)
        if path.exists() and not path.is_dir():
            raise InvalidInput(
                "not_a_folder", f"{path} is not a folder", f"Name the {NAME} folder itself."
            )
        self.path = path.resolve()
        self._workspace = self.path.parent if path.name == NAME else self._root
        is_near = self.path.is_relative_to(here)
        self.label = _text(self.path.relative_to(here) if is_near else self.path)

    def shown(self, name: str) -> str:
        return _text(Path(self.label, name))

    def stems(self) -> list[str]:
        names = os.listdir(self.path) if self.path.is_dir() else []
        return sorted(name.removesuffix(LOG) for name in names if name.endswith(LOG))

    def signature(self, *endings: str) -> list[object]:
        """Changes whenever one of these files does."""
        found: list[object] = []
        with suppress(OSError):
            for name in sorted(os.listdir(self.path)):
                if name.endswith(endings):
                    with suppress(FileNotFoundError):
                        info = (self.path / name).lstat()
                        found.append((name, info.st_ino, info.st_size, info.st_mtime_ns))
        return found

    def file(self, name: str) -> Path:
        """A checkout can bring links with it, and one could lead anywhere."""
        file = self.path / name
        if self.path.is_symlink():
            raise _link(self.path)
        with suppress(FileNotFoundError):
            if not stat.S_ISREG(file.lstat().st_mode):
                raise _link(file)
        return file

    def active(self) -> str | None:
        with suppress(InvalidInput, Refused):
            file = JsonFile(str(self.file(STATE)), "bad_json", "", "active")
            for state in file.objects_with("active"):
                stem = state.value.get("active")
                return stem if stem in self.stems() else None
        return None

    def replace(self, name: str, document: object) -> None:
        text = json.dumps(document, indent=2, ensure_ascii=False)
        # Half a surrogate pair goes back into the escape that it came from.
        data, file = text.encode(errors="backslashreplace"), self.file(name)
        if not file.exists() or file.read_bytes() != data:
            replace_file(file, data)

    def append(self, name: str, data: bytes) -> None:
        """Add whole lines in one write, as others append without a lock."""
        file = self.file(name)
        if not data and file.exists():
            return
        with open(file, "a+b") as log:
            if size := log.seek(0, os.SEEK_END):
                log.seek(size - 1)
                data = data if log.read(1) == b"\n" else b"\n" + data
            log.write(data)

    def create(self) -> None:
        """Make the folder, with an ignore file of its own, so that no tracked one changes."""
        self.path.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError), open(self.path / ".gitignore", "xb") as file:
            file.write(b"*\n")

    def exposed(self, ctx: Context, names: list[str]) -> list[str]:
        """Those of the files that git tracks, or would offer to."""
        if not (ctx.tree and self._root and self.path.is_relative_to(self._root)):
            return []
        inner = self.path.relative_to(self._root)
        files = {paths.from_bytes(os.fsencode((inner / n).as_posix())): n for n in names}
        own = [p for p in files if paths.is_safe(p) and not ctx.tree.nested_repository(p)]
        return sorted(files[path] for path in set(own) - ctx.tree.ignored(own))

    def from_root(self, file: str) -> str | None:
        """The path that a log's `file` has in the repository. None: it is outside."""
        if "\0" in file:
            return None
        root, workspace = self._root, self._workspace
        name = file if workspace and os.path.lexists(workspace / file) else file.replace("\\", "/")
        path = structs.slashed(name)
        if root and workspace:
            full = Path(os.path.normpath(workspace / name))
            if full.is_relative_to(root):
                path = full.relative_to(root).as_posix()
            elif workspace.is_relative_to(root):
                return None
            # Otherwise the folder is a copy, or another checkout's.
        path = paths.from_bytes(os.fsencode(path))
        return path if paths.is_safe(path) and not re.match("[A-Za-z]:/", path) else None

    def from_workspace(self, path: str) -> str | None:
        """A path as a log writes it. None: it is outside the workspace, or is not text."""
        root, workspace = self._root, self._workspace
        if not paths.is_safe(path) or path.startswith('"'):
            return None
        if root and workspace and (root / path).is_relative_to(workspace):
            return (root / path).relative_to(workspace).as_posix()
        return None if root and workspace and workspace.is_relative_to(root) else path


def _nearest(here: Path, root: Path | None) -> Path:
    """The extension's workspace may be any folder of the repository."""
    if root is None:
        raise InvalidInput("no_work_tree", "there is no work tree here", "Name the folder.")
    above = (folder / NAME for folder in (here, *here.parents) if folder.is_relative_to(root))
    return next((folder for folder in above if folder.is_dir()), root / NAME)


def _is_workspace(path: Path, root: Path | None) -> bool:
    """A folder with other things in it must not get an ignore file that hides them all."""
    names = os.listdir(path) if path.is_dir() else []
    if NAME in names or path.resolve() == root:
        return True
    has_logs = any(name.endswith(LOG) for name in names)
    return not has_logs and any(name not in (STATE, ".gitignore") for name in names)


def _text(path: Path) -> str:
    return os.fsencode(path).decode(errors="replace")


def _link(path: Path) -> Refused:
    return Refused(
        "not_a_plain_file",
        f"{_text(path)} is a symbolic link or a special file",
        "Remove it, or name the real folder.",
    )
