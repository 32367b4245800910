"""Tell cheaply that a line has nothing to do with git."""

import os

_APART = str.maketrans(dict.fromkeys(";&|()<>`={},'\"", " "))
_NAMES_APART = str.maketrans(dict.fromkeys("/.-:*?[]\\", " ")) | _APART
_PARTED = str.maketrans(dict.fromkeys(";&|", "\n"))
_UNQUOTED = str.maketrans("", "", "'\"\\")
_REMOVERS = {"rm", "mv", "trash", "delete", "unlink", "shred", "rimraf", "truncate", "chmod"}
_FINDERS = {"find", "gfind", "fd", "fdfind"}
_OF_HOOKS = {"githooks", "husky", "lefthook", "overcommit", "prek", "hk"}
_HOOK_NAMES = ("pre-commit", "pre_commit", "pre-push", "commit-msg")
_MAX_LOOKS = 500


def may_concern_git(line: str, cwd: str) -> bool:
    spellings = f"{line} {line.translate(_UNQUOTED)} " + line.replace("\\n", " ")
    spellings = spellings.lower()
    names = set(spellings.translate(_NAMES_APART).split())
    if names & {"git", "$git"} or ".git" in cwd:
        return True
    # As a word with arguments after it. A folder may have that name too.
    if "gitreview" in names and any(map(_runs_gitreview, spellings.translate(_PARTED).split("\n"))):
        return True
    if names & _OF_HOOKS or any(name in spellings for name in _HOOK_NAMES):
        return True
    if names.isdisjoint(_REMOVERS):
        return False
    # A repository also goes with the folder that holds it, or by a name that the shell fills in.
    words = set(line.translate(_APART).split())
    if names & _FINDERS:
        words.add(".")
    return len(words) > _MAX_LOOKS or any(_may_hold_repository(word, cwd) for word in words)


def _runs_gitreview(command: str) -> bool:
    return bool(command.partition("gitreview")[2].strip())


def _may_hold_repository(word: str, cwd: str) -> bool:
    name = word.rstrip("/").rpartition("/")[2]
    is_glob = not set(name).isdisjoint("*?[")
    if "$" in word or "\0" in word or word == "pwd" or (is_glob and name.startswith(".")):
        return True
    path = os.path.normpath(os.path.join(cwd, os.path.expanduser(word.removesuffix("*"))))
    return os.path.join(cwd, "").startswith(os.path.join(path, "")) or any(
        os.path.exists(os.path.join(path, sign))
        for sign in (".git", "HEAD", "pre-commit", "pre-push")
    )
