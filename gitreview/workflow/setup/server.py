"""Install the pre-receive hook in the repository that a team pushes to."""

import shlex
import shutil
import sys
from pathlib import Path

from gitreview.model.errors import Refused
from gitreview.store.receiving import CACHE, received
from gitreview.workflow.core.context import Context
from gitreview.workflow.setup.hook_scripts import KEPT_SUFFIX, HookScript

_MARK = "# Written by `git review hooks install pre-receive`."
_BY_HAND = (
    "Have your own pre-receive hook pass its input to `gitreview-hook pre-receive`, and fail if "
    "that does."
)
# Ours comes first, so that the other hook never acts on a push that is then refused.
_HOOK = """\
#!/bin/sh
{mark} `hooks uninstall pre-receive` undoes it.
refs=$(cat) || exit 1
printf '%s\\n' "$refs" | {python} -P -c {program} pre-receive || exit 1
if [ -x "$0{kept}" ]; then
    printf '%s\\n' "$refs" | "$0{kept}" "$@"
fi
"""
_PROGRAM = "from gitreview.hooks.main import main; raise SystemExit(main())"


def install(ctx: Context) -> tuple[Path, bool]:
    """The hook's file, and whether anything changed."""
    repo, hook = ctx.repo, _hook(ctx)
    if repo.root or not repo.flag("core.bare"):
        hint = "Run this on the server, in the repository that the team pushes to."
        raise Refused("not_bare", "this is not a bare repository", hint)
    if not shutil.which("ssh-keygen"):
        raise Refused("ssh_keygen_missing", "ssh-keygen was not found", "Install OpenSSH.")
    python, program = map(shlex.quote, (sys.executable, _PROGRAM))
    script = _HOOK.format(mark=_MARK, kept=KEPT_SUFFIX, python=python, program=program)
    is_new = not (hook.is_ours and hook.file.read_bytes() == script.encode())
    hook.install(script, _BY_HAND)
    # So that the first push need not wait for the cache.
    with received(repo, ctx.store.log.tips().ref, ()):
        return hook.file, is_new


def uninstall(ctx: Context) -> tuple[Path, bool]:
    hook = _hook(ctx)
    was_there = hook.is_ours
    hook.remove()
    shutil.rmtree(ctx.repo.common_dir / CACHE, ignore_errors=True)
    return hook.file, was_there


def _hook(ctx: Context) -> HookScript:
    return HookScript(ctx.repo, "pre-receive", _MARK)
