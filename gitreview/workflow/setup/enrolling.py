"""Enrol a remote, so that plain `git fetch` and `git push` carry reviews."""

import shlex
import sys

from gitreview.git.repository import Repository
from gitreview.model import views
from gitreview.workflow.core.context import Context
from gitreview.workflow.core.remotes import choose
from gitreview.workflow.setup.hook_scripts import KEPT_SUFFIX, HookScript

_MARK = "# Written by `git review init --push`."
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
    if not pushed_to(repo):
        _hook(repo).remove()
    return enrolment(ctx)


def enrolment(ctx: Context) -> views.Enrolment:
    return views.Enrolment(ctx.store.log.enrolled(), bool(pushed_to(ctx.repo)))


def pushed_to(repo: Repository) -> list[str]:
    return [remote for remote in repo.remotes if repo.flag(f"remote.{remote}.pushreviews")]


def has_hook(repo: Repository) -> bool:
    return _hook(repo).is_ours


def _hook(repo: Repository) -> HookScript:
    return HookScript(repo, "pre-push", _MARK)


def _install_hook(ctx: Context) -> None:
    ref, python = map(shlex.quote, (ctx.store.log.ref, sys.executable))
    by_hand = 'Add `gitreview push "$1" || true` to your own pre-push hook instead.'
    script = _HOOK.format(mark=_MARK, kept=KEPT_SUFFIX, ref=ref, python=python)
    _hook(ctx.repo).install(script, by_hand)
