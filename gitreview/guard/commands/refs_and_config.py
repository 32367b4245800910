"""Commands that change refs and settings by name."""

import re

from gitreview.guard import git_hooks, queries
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
        git.replace(REMOTES + name, "")
    elif forced and UNKNOWN in name and not repo.tip(ref):
        git.check_any_stranded(HEADS)
    elif forced and ref != git.checkout.head:
        git.replace(ref, "")
    elif repo.contains(git.checkout.tip, repo.tip(ref)) and ref != git.checkout.head:
        repo.move(ref, "")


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


def tag(git: Git, options: Options) -> Result | None:
    names = options.operands
    if options.has("delete"):
        for name in names:
            _set_ref(git, TAGS + name, "")
    elif not names or options.has("verify", *_LISTS):
        return queries.tags(git, options)
    elif options.has("force") or UNKNOWN in names[0] or not git.repo.tip(TAGS + names[0]):
        git.replace(TAGS + names[0], git.checkout.resolve([*names, "HEAD"][1]) or UNKNOWN)
    return None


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
            git.check_any_stranded(TAGS if "refs/tags" in git.line else HEADS)
    elif ref == "refs/stash":
        discarding.drop_stashes(git, list(git.repo.stashes) * (not tip))
    elif UNKNOWN in ref and not tip and not git.repo.tip(ref):
        git.check_any_stranded(TAGS if ref.startswith(TAGS) else HEADS)
    elif ref.startswith("refs/") and not ref.startswith("refs/notes/"):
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
    if not options.has("file"):
        git.repo.config[key] = git.repo.values(key) * options.has("add") + values
    if key == "core.hookspath" and _turns_hooks_off(git, "".join(values) if values else None):
        reason = "This turns the repository's hooks off. Leave core.hooksPath as it is."
        git.report("skipHooks", f"{reason} {git_hooks.ADVICE}")


def _turns_hooks_off(git: Git, hooks_path: str | None) -> bool:
    if hooks_path is not None and hooks_path.lower() in ("", "/dev/null", "nul"):
        return True
    # A project's own folder of hooks may be yet to be filled. A commit before then is caught.
    is_set_up = re.fullmatch(r"(?!/|.*(no|empty).?hook).*(hooks|husky|husky/_)/?", hooks_path or "")
    return not is_set_up and git.has_lost_hooks()


def remote(git: Git, options: Options) -> None:
    if options.operands[:1] == ["update"]:
        git.repo.has_fetched = True
    elif options.operands[:1] in (["remove"], ["rm"]) and len(options.operands) == 2:
        # The remote itself still has the commits, but they no longer excuse a later deletion.
        for ref in git.repo.refs:
            if ref.startswith(f"{REMOTES}{options.operands[1]}/"):
                git.repo.move(ref, "")
