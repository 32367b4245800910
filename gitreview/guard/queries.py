"""What git's read-only commands would print, for the lines that feed it to another command."""

import os
from fnmatch import fnmatchcase

from gitreview.guard import work
from gitreview.guard.invocation import Git
from gitreview.guard.repository import HEADS, REMOTES, TAGS
from gitreview.guard.shell.options import Options
from gitreview.guard.shell.scope import LIKELY, UNLIKELY, Refusal, Result, lines
from gitreview.guard.shell.syntax import UNKNOWN

_MAX_LISTED = 200
# Several, as `git checkout` takes a single unknown for a branch.
_SOME_PATHS = [UNKNOWN, UNKNOWN]


def rev_parse(git: Git, options: Options) -> Result | None:
    checkout = git.checkout
    places = {
        "show-toplevel": checkout.root,
        "git-dir": checkout.disk.git_dir,
        "absolute-git-dir": checkout.disk.git_dir,
        "git-common-dir": checkout.disk.common_dir,
    }
    match [name for name in options.given if name not in ("q", "quiet")], options.operands:
        case [name], [] if places.get(name):
            return lines([places[name]])
        case ["git-path"], [name] if checkout.disk.git_dir:
            return lines([os.path.join(checkout.disk.common_dir, name)])
        case ["abbrev-ref"], [name]:
            ref = checkout.ref_of(name) or UNKNOWN
            return lines([_short(ref) if ref.startswith(("refs/", UNKNOWN)) else "HEAD"])
        case [] | ["verify"], [name] if checkout.disk.git_dir and ":" not in name:
            if not (commit := checkout.resolve(name)):
                return Result(UNLIKELY)
            # A commit that the line makes has no id yet, so it goes by the name it was asked by.
            return lines([name if commit.startswith("+") else commit])
    return None


def show_ref(git: Git, options: Options) -> Result | None:
    if len(options.operands) == 1 and UNKNOWN not in options.operands[0]:
        return Result(LIKELY if git.repo.full_name(options.operands[0]) else UNLIKELY)
    return None


def diff(git: Git, options: Options) -> Result | None:
    if not options.has("quiet", "exit-code", "name-only") or options.before_dashes not in (
        [],
        ["HEAD"],
    ):
        return lines(_SOME_PATHS) if options.has("name-only") else None
    kinds = work.STAGED if options.has("staged") else work.EDITED
    kinds |= work.STAGED * bool(options.before_dashes)
    changed = git.checkout.work.having(kinds, git.paths(options.after_dashes or []))
    if options.has("name-only"):
        return lines(_SOME_PATHS if changed and options.has("diff-filter") else changed)
    return Refusal() if changed else Result()


def ls_files(git: Git, options: Options) -> Result | None:
    kinds = work.EDITED * options.has("modified") | work.DELETED * options.has("deleted")
    if not kinds or options.has("others") or not git.checkout.root:
        return lines(_SOME_PATHS)
    changed = git.checkout.work.having(kinds, git.paths(options.operands or ["."]))
    return lines([os.path.relpath(os.path.join(git.checkout.root, p), git.cwd) for p in changed])


def branches(git: Git, options: Options) -> Result | None:
    return _named(git, options, HEADS, "%(HEAD) %(refname:short)")


def tags(git: Git, options: Options) -> Result | None:
    return _named(git, options, TAGS, "%(refname:short)")


def _named(git: Git, options: Options, prefix: str, form: str) -> Result | None:
    if options.given.keys() - {"list", "merged", "no-merged", "format", "sort"}:
        return None
    patterns = options.operands or ["*"]
    refs = [ref for ref in git.repo.refs if ref.startswith(prefix)]
    refs = [ref for ref in refs if any(fnmatchcase(_short(ref), p) for p in patterns)]
    return _listing(git, options, refs, form)


def for_each_ref(git: Git, options: Options) -> Result | None:
    if options.given.keys() - {"merged", "no-merged", "format", "sort"}:
        return None
    patterns = options.operands or ["refs"]
    refs = [
        ref
        for ref in git.repo.refs
        if any(work.is_within(ref, p) or fnmatchcase(ref, p) for p in patterns)
    ]
    return _listing(git, options, refs, UNKNOWN)


def _listing(git: Git, options: Options, refs: list[str], form: str) -> Result | None:
    if len(refs) > _MAX_LISTED or not git.checkout.disk.git_dir or UNKNOWN in "".join(git.args):
        return None
    for name, wanted in (("merged", True), ("no-merged", False)):
        if options.has(name):
            tip = git.checkout.resolve(options.value(name) or "HEAD") or UNKNOWN
            if tip[0] in ("+", UNKNOWN):
                return None
            asked = ("for-each-ref", "--format=%(refname)", f"--merged={tip}")
            merged = set(git.checkout.disk.ask(*asked).split("\n"))
            refs = [ref for ref in refs if (ref in merged) == wanted]
    rows = [
        (options.value("format") or form)
        .replace("%(refname)", ref)
        .replace("%(refname:short)", _short(ref))
        .replace("%(HEAD)", "*" if ref == git.checkout.head else " ")
        for ref in refs
    ]
    return None if any("%" in row for row in rows) else lines(rows)


def _short(ref: str) -> str:
    return ref.removeprefix(HEADS).removeprefix(REMOTES).removeprefix(TAGS)
