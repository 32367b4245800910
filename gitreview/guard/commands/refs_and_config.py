"""Commands that change refs and settings by name."""

import os

from gitreview.guard import queries
from gitreview.guard.commands import discarding, switching
from gitreview.guard.gitcall import canonical
from gitreview.guard.invocation import Git
from gitreview.guard.policy import SECTION, notes_ref
from gitreview.guard.repository import HEADS, REMOTES, TAGS
from gitreview.guard.shell.options import Options
from gitreview.guard.shell.scope import Refusal, Result, lines
from gitreview.guard.shell.syntax import UNKNOWN

_LISTS = ("list", "all", "remotes", "merged", "no-merged", "contains", "no-contains", "points-at")


def branch(git: Git, options: Options) -> Result | None:
    names = options.operands
    if options.has("show-current"):
        return lines([git.checkout.branch or ""])
    if options.has("delete", "D"):
        for name in names:
            _delete(git, options, name)
    elif options.has("move", "M", "copy", "C") and names:
        old = names[0] if len(names) > 1 else git.checkout.branch or ""
        return _rename(git, options, old, names[-1])
    elif options.has("set-upstream-to", "unset-upstream"):
        upstream = git.repo.full_name(options.value("set-upstream-to") or "")
        git.repo.track(names[0] if names else git.checkout.branch or "", upstream)
    elif not names or options.has(*_LISTS):
        return queries.branches(git, options)
    elif not switching.create(git, options, names[0], [*names, "HEAD"][1]):
        return Refusal()
    return None


def _delete(git: Git, options: Options, name: str) -> None:
    repo, forced = git.repo, options.has("force", "D")
    ref = git.checkout.ref_of(name) if name.startswith("@{") else HEADS + name
    if options.has("remotes"):
        repo.move(REMOTES + name, "")
    elif forced and UNKNOWN in name and not repo.tip(ref):
        _delete_unknown(git)
    elif forced and ref != git.checkout.head:
        git.replace(ref, "")
    elif repo.contains(git.checkout.tip, repo.tip(ref)) and ref != git.checkout.head:
        repo.move(ref, "")


def _delete_unknown(git: Git) -> None:
    """Any branch may be meant, so it matters whether any has commits of its own."""
    refs = git.repo.refs
    safe = {git.checkout.tip, *(refs[ref] for ref in refs if ref.startswith((REMOTES, TAGS)))}
    branches = (tip for ref, tip in refs.items() if ref.startswith(HEADS))
    if not git.checkout.disk.git_dir or any(git.repo.count(tip, safe) for tip in branches):
        git.report(
            "discard",
            "This deletes branches that only running the line would name, and some branch has "
            "commits that are nowhere else. `git branch -d` deletes only what is merged.",
        )


def _rename(git: Git, options: Options, old: str, new: str) -> Result | None:
    repo = git.repo
    tip, replaced = repo.tip(HEADS + old), repo.tip(HEADS + new)
    if old == new:
        return None
    if replaced and not options.has("force", "M", "C"):
        return Refusal()
    git.replace(HEADS + new, tip)
    # A branch's past goes with it, but to give the trunk another name is to start afresh.
    if not git.policy.protects(old):
        repo.reflog_refs[HEADS + new] = repo.reflog_refs.get(HEADS + old, HEADS + old)
        repo.has_own_work.pop(HEADS + new, None)
        if HEADS + old in repo.has_own_work:
            repo.has_own_work[HEADS + new] = repo.has_own_work[HEADS + old]
    for key in ("remote", "merge", "reviewmerged"):
        repo.config[f"branch.{new}.{key}"] = repo.values(f"branch.{old}.{key}")
    if not options.has("copy", "C"):
        repo.move(HEADS + old, "")
        if git.checkout.branch == old:
            git.checkout.head = HEADS + new
    return None


def tag(git: Git, options: Options) -> None:
    names = options.operands
    if options.has("delete"):
        for name in names:
            git.repo.move(TAGS + name, "")
    elif names and not options.has("verify", *_LISTS):
        git.repo.move(TAGS + names[0], git.checkout.resolve([*names, "HEAD"][1]) or UNKNOWN)


def update_ref(git: Git, options: Options) -> None:
    if options.has("stdin"):
        for row in git.stdin.splitlines():
            action, ref, value = [*row.split(), "", "", ""][:3]
            if UNKNOWN in action:
                _set_ref(git, UNKNOWN, "")
            elif action in ("update", "delete"):
                _set_ref(git, ref, value * (action == "update"))
    elif options.has("d") and options.operands:
        _set_ref(git, options.operands[0], "")
    elif len(options.operands) > 1:
        _set_ref(git, *options.operands[:2])


def _set_ref(git: Git, ref: str, value: str) -> None:
    ref = git.checkout.head if ref == "HEAD" else ref
    tip = (git.checkout.resolve(value) or UNKNOWN) if value.strip("0") else ""
    if git.policy.is_review_ref(ref):
        if git.repo.tip(ref) or not tip or UNKNOWN in ref or not git.checkout.disk.git_dir:
            git.harms_reviews(ref)
    elif ref.startswith(UNKNOWN):
        if named := [n for n in ("refs/review", "refs/notes") if n in git.line]:
            git.harms_reviews(named[0])
        elif not tip:
            _delete_unknown(git)
    elif ref == "refs/stash":
        discarding.drop_stashes(git, list(git.repo.stashes) * (not tip))
    elif ref.startswith(HEADS):
        git.replace(ref, tip)
    else:
        git.repo.move(ref, tip)


def notes(git: Git, options: Options) -> None:
    action = next(iter(options.operands), "list")
    overwrites = action in ("add", "copy") and options.has("force")
    overwrites |= action == "merge" and options.value("strategy") == "theirs"
    if (action in ("remove", "prune", "edit") or overwrites) and not options.has("dry-run"):
        name = options.value("ref") or git.env.get("GIT_NOTES_REF") or git.setting("core.notesref")
        if name and git.policy.is_review_ref(notes_ref(name)):
            git.harms_reviews(f"notes in {notes_ref(name)}")


def config(git: Git, options: Options) -> None:
    words = options.operands
    verb = words.pop(0) if words and "." not in words[0] and words[0] != "review" else ""
    if not words or verb in ("get", "list") or options.has("get", "get-all", "get-regexp", "list"):
        return
    removes = verb not in ("", "set") or options.has("unset", "unset-all", "remove-section")
    if len(words) < 2 and not removes:
        return
    key, values = canonical(words[0]), [] if removes else words[1:2]
    if f"{key}.".startswith(SECTION) or key.endswith(".reviewmerged"):
        git.report("", f"This changes {words[0]}, which decides what the guard lets an agent do.")
    elif key == "core.hookspath" and values in ([""], [os.devnull], ["/dev/null"]):
        git.report(
            "skipHooks",
            "This turns the repository's hooks off. Leave core.hooksPath as it is, and fix what "
            "the hooks report. If a hook itself is broken, tell the user.",
        )
    if not options.has("file"):
        git.repo.config[key] = git.repo.values(key) * options.has("add") + values


def remote(git: Git, options: Options) -> None:
    if options.operands[:1] == ["update"]:
        git.repo.has_fetched = True
