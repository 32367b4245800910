"""Shell completion, for `git review` as well as for the program's own names.

Typer's scripts complete a program, and cannot hook into git's completion of its subcommands.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from typer.core import TyperArgument, TyperGroup, TyperOption

from gitreview.cli.opening import service
from gitreview.model.errors import ReviewError

SCRIPTS = {
    "bash": r"""
_git_review() {
    local first=1 IFS=$'\n'
    if [[ ${COMP_WORDS[0]##*/} == git ]]; then
        while ((first < COMP_CWORD)) && [[ ${COMP_WORDS[first - 1]} != review ]]; do
            first=$((first + 1))
        done
    fi
    COMPREPLY=()
    local word typed=("${COMP_WORDS[@]:first:COMP_CWORD-first}" "${COMP_WORDS[COMP_CWORD]}")
    while read -r word; do
        COMPREPLY+=("$(printf '%q' "$word") ")
    done < <(gitreview completion bash -- "${typed[@]}" 2>/dev/null)
}
complete -o default -o nospace -F _git_review gitreview git-review
""",
    "zsh": r"""
_git-review() {
    local -a found
    found=(${(f)"$(gitreview completion zsh -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
    if (( $#found )); then compadd -- $found; else _files; fi
}
compdef _git-review gitreview git-review
zstyle ':completion:*:*:git:*' user-commands review:'review code in this repository'
""",
    "fish": r"""
function __gitreview_candidates
    set -l typed (commandline -opc)
    set -l first (contains -i -- review $typed; or echo 1)
    set -e typed[1..$first]
    gitreview completion fish -- $typed "$(commandline -ct)" 2>/dev/null
end
complete -c gitreview -c git-review -a '(__gitreview_candidates)'
complete -c git -n '__fish_seen_subcommand_from review' -a '(__gitreview_candidates)'
""",
}


def candidates(root: Any, words: Sequence[str]) -> list[str]:
    """What the last word could become. With none, the shell offers file names."""
    *typed, current = words
    with suppress(ReviewError):
        return [word for word in _choices(root, typed, current) if word.startswith(current)]
    return []


def _choices(root: TyperGroup, typed: Sequence[str], current: str) -> Iterable[str]:
    command: Any = root
    position = 0
    pending: TyperOption | None = None
    for word in typed:
        if pending:
            pending = None
        elif word.startswith("-"):
            pending = next((o for o in _options(command) if word in o.opts and not o.is_flag), None)
        elif word in _below(command):
            command = command.get_command(None, word)
        else:
            position += 1
    if pending:
        return _reviews() if "--review" in pending.opts else _listed(pending)
    if current.startswith("-"):
        return [name for o in _options(command) for name in (*o.opts, *o.secondary_opts)]
    if isinstance(command, TyperGroup):
        return _below(command)
    arguments = [p for p in command.params if isinstance(p, TyperArgument) and not p.hidden]
    if not arguments or (position >= len(arguments) and arguments[-1].nargs == 1):
        return ()
    argument = arguments[min(position, len(arguments) - 1)]
    return _below(root) if "COMMAND" in (argument.metavar or "") else _values(argument)


def _below(command: Any) -> list[str]:
    return command.list_commands(None) if hasattr(command, "list_commands") else []


def _values(argument: TyperArgument) -> Iterable[str]:
    kind = argument.metavar or ""
    if "THREAD" in kind:
        return [thread.id for thread in service().threads(all=True).threads]
    if "COMMENT" in kind:
        return [c.id for thread in service().threads(all=True).threads for c in thread.comments]
    return _reviews() if "NAME" in kind or "OLD" in kind else _listed(argument)


def _options(command: Any) -> list[TyperOption]:
    return [param for param in command.params if isinstance(param, TyperOption)]


def _listed(param: TyperOption | TyperArgument) -> Iterable[str]:
    return map(str, getattr(param.type, "choices", ()))


def _reviews() -> list[str]:
    return sorted({review.name for review in service().reviews()})
