"""The changed lines of each file, or why there are none to show."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from gitreview.git.objects import SUBMODULE_MODE, Objects, submodule_text
from gitreview.git.repository import Repository
from gitreview.git.trees import attributes
from gitreview.git.trees.omissions import Omission
from gitreview.git.trees.patches import Entry, Pair, hunks
from gitreview.model import limits, views
from gitreview.model.comparison import Comparison
from gitreview.model.errors import NotFound
from gitreview.model.text import is_recoded

_ALWAYS_SHOWN = limits.MIB
_LARGEST = 64 * limits.MIB

_Omit = Callable[[Omission], None]


def largest(objects: Objects, pair: Pair) -> int:
    return max(objects.size(entry.blob) or 0 for entry in pair.entries)


def held_back(objects: Objects, pairs: Iterable[Pair], asked_for: Collection[str]) -> set[Pair]:
    """The files whose lines are worth their memory only to someone who asks for them.

    Of a large file that is new or deleted, every line would be shown. Edited ones share an
    allowance, the smallest first.
    """
    sizes = {pair: [objects.size(entry.blob) or 0 for entry in pair.entries] for pair in pairs}
    room, found = limits.FILE_BYTES, set()
    for pair in sorted(sizes, key=lambda pair: sum(sizes[pair])):
        if max(sizes[pair]) > _ALWAYS_SHOWN and pair.path not in asked_for:
            if pair.old and pair.new and sum(sizes[pair]) <= room:
                room -= sum(sizes[pair])
            else:
                found.add(pair)
    return found


def content(objects: Objects, entry: Entry) -> bytes:
    if entry.mode == SUBMODULE_MODE:
        return submodule_text(entry.blob)
    if (data := objects.blob(entry.blob)) is None:
        raise NotFound(
            "missing_object",
            f"this clone lacks the content of '{entry.path}'",
            "Fetch it, or check the repository with `git fsck`.",
        )
    return data


def converted(repo: Repository, pair: Pair, old: bytes, new: bytes) -> tuple[bytes, bytes] | None:
    """Both versions through the file's `textconv`. None if it has none, or that fails."""
    if not pair.textconv:
        return None
    before, after = (
        attributes.converted(repo, pair.textconv, entry.path, data) if entry else b""
        for entry, data in ((pair.old, old), (pair.new, new))
    )
    return None if before is None or after is None else (before, after)


def file_diffs(
    repo: Repository,
    objects: Objects,
    pairs: Sequence[Pair],
    wanted: Comparison,
    marks: Mapping[str, str],
    omit: _Omit,
) -> Iterator[views.FileDiff]:
    large = held_back(objects, pairs, wanted.paths)
    for pair in pairs:
        is_binary = pair.marked == "binary" and not pair.textconv
        if is_binary or pair in large or largest(objects, pair) > _LARGEST:
            yield replace(_file_diff(pair, None, marks), too_large=_no_lines(objects, pair, omit))
            continue
        lines, is_converted = _lines(repo, objects, pair, wanted, omit)
        is_only_edited = pair.old and pair.new and pair.old[:2] == pair.new[:2]
        if wanted.ignore_space and is_only_edited and lines == [] and not is_converted:
            omit(Omission("Only whitespace has changed", pair.path))
        else:
            yield replace(_file_diff(pair, lines, marks), converted=is_converted)


def _lines(
    repo: Repository, objects: Objects, pair: Pair, wanted: Comparison, omit: _Omit
) -> tuple[list[views.Hunk] | None, bool]:
    """None for a file that counts as binary. Also says if they are converted."""
    before, after = (content(objects, entry) if entry else b"" for entry in (pair.old, pair.new))
    texts = converted(repo, pair, before, after)
    if texts and texts != (before, after):
        omit(Omission("Shown through textconv, which `--no-textconv` turns off", pair.path))
        # With numbers, a comment would be left on other lines than were read.
        return list(map(_unnumbered, hunks(*texts, wanted.context, wanted.ignore_space))), True
    if pair.textconv and not texts:
        omit(Omission("Shown as stored, since textconv failed", pair.path))
    if pair.is_binary(before, after):
        return None, False
    if is_recoded(before, after):
        omit(Omission("Lines that read the same are in another encoding", pair.path))
    return hunks(before, after, wanted.context, wanted.ignore_space), False


def _unnumbered(hunk: views.Hunk) -> views.Hunk:
    return replace(hunk, lines=[replace(x, old_line=None, new_line=None) for x in hunk.lines])


def _no_lines(objects: Objects, pair: Pair, omit: _Omit) -> bool:
    """Say why, unless the file plainly has no changed lines. True if it is for its size."""
    size, is_same = largest(objects, pair), pair.old and pair.new and pair.old.blob == pair.new.blob
    is_cheap = size <= limits.FILE_BYTES
    if pair.marked == "binary":
        omit(Omission("Binary, according to git's attributes", pair.path))
        return False
    if size > _LARGEST:
        omit(Omission(f"Taken as binary, being over {limits.size_text(_LARGEST)}", pair.path))
    elif not (is_same or (is_cheap and pair.is_binary(b"", content(objects, pair.entries[-1])))):
        reason = "Taken as binary, being large. `git review diff FILE` shows the lines"
        omit(Omission(reason, pair.path))
    else:
        return False
    return True


def _file_diff(
    pair: Pair, lines: list[views.Hunk] | None, marks: Mapping[str, str]
) -> views.FileDiff:
    old, new = pair.old, pair.new
    kinds = [line.kind for hunk in lines or () for line in hunk.lines]
    return views.FileDiff(
        file=pair.path,
        old_file=old.path if old else None,
        status=pair.status,
        old_mode=old.mode if old else None,
        mode=new.mode if new else None,
        blob=new.blob if new else None,
        binary=lines is None,
        additions=kinds.count("added"),
        deletions=kinds.count("removed"),
        viewed=marks.get(pair.path) == (new.blob if new else ""),
        hunks=lines or [],
        generated=pair.generated,
    )
