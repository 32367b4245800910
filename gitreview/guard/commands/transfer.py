"""push and fetch: work out which refs they would change."""

from gitreview.guard.gitcall import is_true
from gitreview.guard.invocation import Git
from gitreview.guard.repository import HEADS, REMOTES, TAGS
from gitreview.guard.shell.options import Options
from gitreview.guard.shell.syntax import UNKNOWN

# Source, destination, and whether it is forced. An empty source deletes.
Update = tuple[str, str, bool]


def push(git: Git, options: Options) -> None:
    if options.has("dry-run"):
        return
    repo = git.repo
    remote, *specs = options.operands or [options.value("repo") or _push_remote(git)]
    mirrors = options.has("mirror") or is_true(git.setting(f"remote.{remote}.mirror"))
    updates = _pushed(git, options, remote, specs)
    if mirrors or options.has("force") or any(forced for _, _, forced in updates):
        git.report(
            "forcePush",
            f"A {'mirror' if mirrors else 'forced'} push can overwrite other people's commits. "
            "Push your own branch with `git push --force-with-lease`, without -f or a `+`.",
        )
    for source, ref, _ in updates:
        branch = ref.removeprefix(HEADS)
        if ref.startswith(HEADS) and git.policy.protects(branch):
            git.report(
                "protectedPush",
                f"This would {'push to' if source else 'delete'} {branch}, which is protected. "
                "Push a branch of your own (`git switch -c NAME`, then `git push -u origin HEAD`), "
                "and open a pull request.",
            )
        elif git.policy.is_review_ref(ref):
            is_own = git.checkout.ref_of(source) == ref or source == ref
            is_taken = repo.tip(ref) or ref.startswith("refs/notes/")
            if not source or options.has("force-with-lease") or (is_taken and not is_own):
                git.harms_reviews(f"the remote's {ref}")
        elif remote == "." and not source:
            git.replace(ref, "")
        elif ref.startswith(HEADS):
            tracking = ref if remote == "." else f"{REMOTES}{remote}/{branch}"
            if not source:
                git.replace(tracking, "")
                continue
            repo.move(tracking, git.checkout.resolve(source) or UNKNOWN)
            if options.has("set-upstream"):
                repo.track(git.checkout.ref_of(source).removeprefix(HEADS), tracking)
    git.check_hooks(options)


def _push_remote(git: Git) -> str:
    branch = git.checkout.branch
    keys = (f"branch.{branch}.pushremote", "remote.pushdefault", f"branch.{branch}.remote")
    return next(filter(None, map(git.setting, keys)), "origin")


def _pushed(git: Git, options: Options, remote: str, specs: list[str]) -> list[Update]:
    configured = git.values(f"remote.{remote}.push")
    if options.has("delete"):
        specs = [f":{spec}" for spec in _with_tags(specs)]
    elif options.has("all"):
        specs = [f"{HEADS}*"]
    elif specs:
        specs = [_mapped(git, spec, configured) for spec in _with_tags(specs)]
    elif not options.has("tags"):
        specs = configured or _default_specs(git, remote)
    return [u for spec in specs for u in _updates(git, spec, remote, options.has("prune"))]


def _with_tags(specs: list[str]) -> list[str]:
    """`tag NAME` is short for that tag's ref."""
    pairs = zip(["", *specs], specs, strict=False)
    return [TAGS + spec if before == "tag" else spec for before, spec in pairs if spec != "tag"]


def _mapped(git: Git, spec: str, configured: list[str]) -> str:
    """A name with no destination takes one from the remote's refspecs, or from its upstream."""
    ref = git.repo.full_name(spec)
    for rule in configured if ref else ():
        source, _, target = rule.removeprefix("+").partition(":")
        if target and (found := _translate(ref, git.repo.full_name(source) or source, target)):
            return f"{'+' * rule.startswith('+')}{ref}:{found}"
    merge = git.setting(f"branch.{ref.removeprefix(HEADS)}.merge")
    if ref.startswith(HEADS) and merge and git.setting("push.default") in ("upstream", "tracking"):
        return f"{ref}:{merge}"
    return spec


def _default_specs(git: Git, remote: str) -> list[str]:
    mode, branch = git.setting("push.default") or "simple", git.checkout.branch
    if mode == "matching":
        return [":"]
    if mode == "nothing" or branch is None:
        return []
    merge = git.setting(f"branch.{branch}.merge")
    if merge and remote == git.setting(f"branch.{branch}.remote"):
        if mode in ("upstream", "tracking"):
            return [f"HEAD:{merge}"]
        if mode == "simple" and merge != HEADS + branch:
            return []
    return ["HEAD"]


def _updates(git: Git, spec: str, remote: str, prunes: bool) -> list[Update]:
    repo, forced = git.repo, spec.startswith("+")
    source, has_target, target = spec.removeprefix("+").partition(":")
    if source.startswith("^"):
        return []
    if "*" in source or (has_target and not source and not target):
        is_matching = not source
        source = source or f"{HEADS}*"
        target = target or source
        prefix = f"{REMOTES}{remote}/"
        theirs = {HEADS + ref[len(prefix) :] for ref in repo.refs if ref.startswith(prefix)}
        updates = [
            (ref, found, forced)
            for ref in repo.refs
            if (found := _translate(ref, source, target)) and (found in theirs or not is_matching)
        ]
        if prunes:
            gone = {*theirs, git.policy.notes_ref} - {found for _, found, _ in updates}
            updates += [
                ("", ref, forced) for ref in sorted(gone) if _translate(ref, target, target)
            ]
        return updates or [(UNKNOWN, UNKNOWN, forced)]
    own = git.checkout.ref_of(source) if source else ""
    if not has_target:
        return [(source, own or _in_full(source), forced)]
    is_tag = own.startswith(TAGS) and not git.policy.protects(target)
    return [(source, _in_full(target, TAGS if is_tag else HEADS), forced)]


def _in_full(name: str, prefix: str = HEADS) -> str:
    if name.startswith(("heads/", "tags/", "notes/")):
        return f"refs/{name}"
    return name if name.startswith("refs/") else prefix + name


def _translate(ref: str, source: str, target: str) -> str | None:
    """Where a refspec sends a ref, if it matches it."""
    start, has_star, end = source.partition("*")
    if not has_star:
        return target if ref == source else None
    if ref.startswith(start) and ref[len(start) :].endswith(end):
        return target.replace("*", ref[len(start) : len(ref) - len(end)], 1)
    return None


def fetch(git: Git, options: Options) -> None:
    if not options.has("dry-run"):
        git.repo.has_fetched = True
        if options.has("prune") and options.has("prune-tags"):
            git.check_any_stranded(TAGS)
        if not options.has("all", "multiple") and (tips := fetch_refs(git, options)):
            git.checkout.pseudo_refs["FETCH_HEAD"] = tips[0]


def fetch_refs(git: Git, options: Options) -> list[str]:
    """The tips that the refspecs name. The remote is taken to be as it was last seen."""
    repo, tips = git.repo, []
    repo.has_fetched = True
    remote, *specs = options.operands or [""]
    for spec in _with_tags(specs):
        source, _, target = spec.removeprefix("+").partition(":")
        forced = spec.startswith("+") or options.has("force")
        tracking = source if remote == "." else f"{REMOTES}{remote}/{source.removeprefix(HEADS)}"
        tip = repo.tip(repo.full_name(tracking)) or UNKNOWN
        tips.append(tip)
        ref = _in_full(target) if target else ""
        overwrites = forced or ("*" in ref and options.has("prune"))
        reviews = [git.policy.notes_ref, *filter(git.policy.is_review_ref, repo.refs)]
        if overwrites and (hit := next((r for r in reviews if _translate(r, ref, r)), None)):
            git.harms_reviews(hit)
        elif ref == f"{TAGS}*" and options.has("prune"):
            git.check_any_stranded(TAGS)
        elif ref.startswith(HEADS) and "*" not in ref:
            if forced:
                git.replace(ref, tip)
            elif not repo.tip(ref) or repo.contains(tip, repo.tip(ref)):
                repo.move(ref, tip)
    return tips
