"""Talk to remotes through the git program, so that the user's SSH and credentials apply."""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gitreview.git import locks
from gitreview.git.process import DURABLE, Result, complaint
from gitreview.git.repository import Repository
from gitreview.git.retrying import attempts
from gitreview.model.errors import RemoteError

_QUIET_FETCH = (
    *DURABLE,
    "fetch",
    "--quiet",
    "--no-tags",
    "--no-recurse-submodules",
    "--no-write-fetch-head",
    "--no-auto-maintenance",
)


class Update(NamedTuple):
    commit: str
    replacing: str | None = None
    """The tip that it may replace by force."""


def fetch(repo: Repository, remote: str, refspec: str) -> None:
    """Fetch a refspec of the form `+REF*:COPY*`, pruning what the remote no longer has."""
    unfiltered = ["--no-filter"] if remote in repo.promisors else []
    # No refmap: a configured `+refs/notes/*:refs/notes/*` would overwrite the local ref.
    command = (*_QUIET_FETCH, *unfiltered, "--prune", "--refmap=", "--", remote, refspec)
    note = f"fetch {refspec.partition(':')[2].removesuffix('*')} {locks.ANY_ID}"
    for _ in attempts(locks.PATIENCE_SECONDS, longest_pause=0.4):
        result = locks.attempt(repo.git, repo.common_dir, note, *command, env=prompting())
        if not result.returncode:
            return
        if not (locks.is_contention(result) or b"cannot lock ref" in result.stderr):
            break
    raise RemoteError(
        "remote_unreachable",
        f"could not fetch from '{remote}': {complaint(result)}",
        f"Check the address and your access with `git ls-remote {remote}`.",
    )


def urls(repo: Repository, remote: str) -> list[str]:
    """A remote's addresses as configured, then as `insteadOf` rewrites them."""
    rewritten = repo.git.answer("remote", "get-url", "--all", "--", remote) or ""
    return [*repo.config.get(f"remote.{remote}.url", ()), *rewritten.splitlines()]


def push_urls(repo: Repository) -> list[str]:
    """Where the remotes push to, and what the current branch names in place of a remote."""
    found: list[str] = []
    for remote in repo.remotes:
        rewritten = repo.git.answer("remote", "get-url", "--push", "--all", "--", remote) or ""
        found += (*repo.config.get(f"remote.{remote}.pushurl", ()), *rewritten.splitlines())
    own = (repo.setting(f"branch.{repo.head.branch}.{key}") for key in ("pushremote", "remote"))
    return [*found, *(url for url in own if url and url not in repo.remotes)]


def ssh_host_name(repo: Repository, alias: str) -> str:
    """The host that the user's SSH configuration means by a name. It connects to nothing."""
    own = os.environ.get("GIT_SSH_COMMAND") or repo.setting("core.sshcommand") or ""
    with suppress(OSError, ValueError, subprocess.TimeoutExpired):
        # Git's command may name another configuration file. A wrapper might not know `-G`.
        words = [os.path.expanduser(word) for word in shlex.split(os.path.expandvars(own))]
        command = words if words and Path(words[0]).stem == "ssh" else ["ssh"]
        done = subprocess.run(
            [*command, "-G", alias],
            cwd=repo.root,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=10,
            check=False,
        )
        if match := re.search(rb"^hostname ([\w.-]+)\r?$", done.stdout, re.MULTILINE):
            return match[1].decode()
    return alias


def fetch_commits(repo: Repository, source: str, *refspecs: str) -> Result:
    """Fetch code from a remote or a URL, and touch no ref but those named."""
    lines = os.fsencode("".join(f"{refspec}\n" for refspec in refspecs))
    command = (*_QUIET_FETCH, "--refmap=", "--stdin", "--", source)
    return repo.git.attempt(*command, stdin=lines, env=prompting())


def fetch_branch(repo: Repository, remote: str, branch: str) -> Result:
    """Update the copy of one branch, and bring the tags that are on it."""
    command = (word for word in _QUIET_FETCH if word != "--no-tags")
    refspec = f"+refs/heads/{branch}:refs/remotes/{remote}/{branch}"
    return repo.git.attempt(*command, "--refmap=", "--", remote, refspec, env=prompting())


def tips(repo: Repository, remote: str, *refs: str) -> dict[str, str] | None:
    """The commits that these refs name on a remote now. None if it does not answer."""
    patterns = (pattern for ref in refs for pattern in (ref, f"{ref}^{{}}"))
    result = repo.git.attempt("ls-remote", "--", remote, *patterns, env=prompting())
    rows = (os.fsdecode(line).split("\t") for line in result.stdout.splitlines())
    # An annotated tag's commit follows the tag itself.
    return None if result.returncode else {ref.removesuffix("^{}"): id for id, ref in rows}


def push(repo: Repository, remote: str, ref: str, tracking_ref: str, update: Update) -> Result:
    """Hooks are skipped: ours would call itself."""
    return locks.attempt(
        repo.git,
        repo.common_dir,
        f"push {tracking_ref} {update.commit}",
        *("-c", f"remote.{remote}.mirror=false"),
        *("push", "--porcelain", "--no-verify", "--no-follow-tags", "--no-recurse-submodules"),
        *([] if update.replacing is None else [f"--force-with-lease={ref}:{update.replacing}"]),
        *("--", remote, f"{update.commit}:{ref}"),
        env=prompting(),
    )


def fetch_missing(repo: Repository, ids: Collection[str]) -> None:
    """In a partial clone, ask for absent blobs all at once. Some may stay absent."""
    for remote in repo.promisors:
        if wanted := [id for id in ids if not repo.objects.has(id)]:
            repo.git.attempt(
                *("-c", "fetch.negotiationAlgorithm=noop"),
                *_QUIET_FETCH,
                *("--filter=blob:none", "--stdin", "--", remote),
                stdin="".join(f"{id}\n" for id in wanted).encode(),
                env=prompting(),
            )


def is_partial(repo: Repository) -> bool:
    return bool(repo.promisors)


def why_declined(result: Result) -> str:
    rows = (line.split("\t") for line in result.stdout.decode(errors="replace").splitlines())
    return next((row[-1] for row in rows if row[0] == "!"), None) or complaint(result)


def declined(remote: str, result: Result) -> RemoteError:
    return RemoteError(
        "push_failed",
        f"could not push to '{remote}': {why_declined(result)}",
        "Check that you may push notes refs there. Your comments are safe in this clone.",
    )


def prompting() -> dict[str, str]:
    has_terminal = sys.stderr is not None and os.isatty(2)
    return {} if has_terminal else {"GIT_TERMINAL_PROMPT": "0"}
