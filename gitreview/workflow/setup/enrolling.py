"""Enrol a remote, so that plain `git fetch` and `git push` carry reviews."""

import re
import shlex
import sys
from pathlib import Path

from gitreview.git.repository import Repository
from gitreview.model import views
from gitreview.model.errors import Refused
from gitreview.workflow.core.context import Context
from gitreview.workflow.core.remotes import choose

_MARK = "# Written by `git review init --push`."
_KEPT_SUFFIX = ".before-review"
# How a script that serves several hooks finds out which one it is.
_OWN_NAME = re.compile(rb"basename|\$\{0##|case\s+\"?\$0|argv\[0\]")
_HOOK = """\
#!/bin/sh
{mark} `git review deinit` puts back what was here.
refs=$(cat)
if [ -x "$0{kept}" ]; then
    {{ [ -z "$refs" ] || printf '%s\\n' "$refs"; }} | "$0{kept}" "$@" || exit
fi

# From here on, nothing may fail the user's own push.
[ "$(git config --bool "remote.$1.pushReviews")" = true ] || exit 0
case "$refs" in *" "{ref}" "*) exit 0 ;; esac
# Git does not tell a hook about a dry run, so look at its command line.
ps -o args= -p "$PPID" 2>/dev/null | grep -Eq ' (--dr[a-z-]*|-[a-z]*n[a-z]*)( |$)' && exit 0
python={python}
if command -v gitreview >/dev/null; then
    gitreview push -- "$1" >&2
elif "$python" -P -c 'import gitreview' 2>/dev/null; then
    "$python" -P -m gitreview push -- "$1" >&2
fi
exit 0
"""


def init(ctx: Context, given: str | None, push: bool) -> views.Enrolment:
    repo, log = ctx.repo, ctx.store.log
    remote = choose(repo, given, pushing=push)
    if push:
        _install_hook(ctx)
        repo.configure(f"remote.{remote}.pushReviews", "true")
    if remote not in log.enrolled():
        repo.configure("--add", f"remote.{remote}.fetch", log.refspec(remote))
    return enrolment(ctx)


def deinit(ctx: Context, given: str | None) -> views.Enrolment:
    repo, log = ctx.repo, ctx.store.log
    for remote in repo.remotes if given is None else [choose(repo, given)]:
        key = f"remote.{remote}.fetch"
        for refspec in set(repo.config.get(key, ())):
            # Under whatever name the remote had: `git remote rename` leaves this one as it was.
            if refspec.startswith(f"+{log.ref}*:refs/notes/remotes/"):
                repo.configure("--fixed-value", "--unset-all", key, refspec)
        if repo.setting(f"remote.{remote}.pushreviews"):
            repo.configure("--unset-all", f"remote.{remote}.pushReviews")
    if not pushed_to(repo) and has_hook(repo):
        hook, kept = _hook_files(repo)
        hook.unlink()
        if _exists(kept):
            kept.rename(hook)
    return enrolment(ctx)


def enrolment(ctx: Context) -> views.Enrolment:
    return views.Enrolment(ctx.store.log.enrolled(), bool(pushed_to(ctx.repo)))


def pushed_to(repo: Repository) -> list[str]:
    return [remote for remote in repo.remotes if repo.flag(f"remote.{remote}.pushreviews")]


def has_hook(repo: Repository) -> bool:
    hook = _hook_files(repo)[0]
    return hook.is_file() and _MARK.encode() in hook.read_bytes()


def _hook_files(repo: Repository) -> tuple[Path, Path]:
    folder = repo.hooks_dir()
    return folder / "pre-push", folder / f"pre-push{_KEPT_SUFFIX}"


def _exists(file: Path) -> bool:
    return file.is_symlink() or file.exists()


def _install_hook(ctx: Context) -> None:
    hook, kept = _hook_files(ctx.repo)
    by_hand = 'Add `gitreview push "$1" || true` to your own pre-push hook instead.'
    if ctx.repo.setting("core.hookspath") and not hook.is_relative_to(ctx.repo.common_dir):
        raise Refused(
            "foreign_hooks",
            f"core.hooksPath puts hooks in {hook.parent}, which is not this clone's alone",
            by_hand,
        )
    is_foreign = _exists(hook) and not has_hook(ctx.repo)
    if is_foreign and _exists(kept):
        raise Refused("foreign_hooks", f"both {hook} and {kept.name} are other programs'", by_hand)
    if is_foreign and hook.is_file() and _OWN_NAME.search(hook.read_bytes()):
        raise Refused(
            "foreign_hooks", f"{hook} goes by its own name, so it cannot be moved", by_hand
        )
    script = _HOOK.format(
        mark=_MARK,
        kept=_KEPT_SUFFIX,
        ref=shlex.quote(ctx.store.log.ref),
        python=shlex.quote(sys.executable),
    )
    hook.parent.mkdir(exist_ok=True)
    aside = hook.with_name("pre-push.new")
    aside.write_text(script, encoding="utf-8", newline="\n")
    aside.chmod(0o755)
    if is_foreign:
        hook.rename(kept)
    aside.replace(hook)
