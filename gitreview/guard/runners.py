"""Programs that are not known to the guard, and may run a command that their arguments spell.

There is no end to wrappers, so it is the programs that run nothing here that are listed. These are
not among the shell's own wrappers, as a user's rule against `python` must let `uv run` pass.
"""

import re

from gitreview.guard.git_hooks import MANAGERS
from gitreview.guard.shell.scope import Call, program_name
from gitreview.guard.shell.syntax import UNKNOWN
from gitreview.guard.shell.wrappers import SHELLS

# What follows one of these words is text, wherever the word stands.
_TEXT_FOLLOWS = "echo printf grep egrep fgrep rg ag ack man tldr which whereis help search explain"
_ALSO_NAMES = ("help", "search", "explain")
_RUNS_NOTHING_HERE = (
    f"{_TEXT_FOLLOWS} type info whatis apropos cheat alias complete hash history locate ls stat "
    "file head tail less more bat wc diff tr awk jq yes mkdir touch chmod chown ps pgrep pkill "
    "killall logger say cowsay figlet notify-send curl wget vi vim nvim nano emacs code "
    "tar zip rsync scp open xdg-open "
    # Packages have such names.
    "apt apt-get apt-cache dpkg dnf yum apk pacman brew port choco winget pip pip3 "
    # These have commands of their own by such names, or hand the words to a program or a model.
    "gh glab jj pass gopass chezmoi make just cargo go pytest "
    "python node deno ruby perl php java claude codex gemini llm "
    # These run it on another machine.
    "ssh mosh docker docker-compose podman kubectl oc vagrant lxc adb gcloud heroku"
)
_PACKAGERS = ("npm", "pnpm", "yarn", "bun")
_JUDGED = (
    "git rm unlink shred rimraf trash mv cp ln tee dd sed truncate chmod find fd xargs env "
    "gitreview git-review"
)
# These take each argument for a line of shell. Any other program must be seen to.
_TAKES_SCRIPTS = ("parallel", "hyperfine", "concurrently", "tmux", "entr", "watchexec", "sg")
_SCRIPT_OPTION = re.compile(r"[-/]l?[cx]|--?(?:command|cmd|run|exec|shell)", re.I)
_PLACEHOLDER = re.compile(r"(?<![@$^])\{[\d./]{0,3}\}")
_LACKS_OPERANDS = re.compile(r"(?:restore|checkout|--|-D|tag -d|rm)(?: -\w+)?$")


def command_run_by(call: Call) -> Call | None:
    """A command that comes to the same as the one that this program is taken to run, if any."""
    name, args = call.name.rstrip("0123456789."), call.argv[1:]
    if name.startswith("g") and name[1:] in _JUDGED.split():
        # GNU's programs, as Homebrew names them.
        return call.then([name[1:], *args])
    if name == "parallel" and args[:1] == [":::"]:
        return call.then(["sh", "-c", "\n".join(args[1:])])
    if name == "python" and args[:1] == ["-m"]:
        args = [arg.replace("pre_commit", "pre-commit") for arg in args]
    elif name in _RUNS_NOTHING_HERE.split() or (args[:1] == ["rm"] and name in _PACKAGERS):
        return None
    end = next((at for at, arg in enumerate(args) if arg.startswith(":::")), len(args))
    argv = _command_in(name, args[:end])
    # A runner that starts it once for each file is `xargs` by another name.
    if any(map(_PLACEHOLDER.search, argv)):
        argv = ["xargs", "-I{}", *(_PLACEHOLDER.sub(_item, arg) for arg in argv)]
    elif argv and (name == "parallel" or _LACKS_OPERANDS.search(" ".join(argv[-4:]))):
        is_script = argv[:2] == ["sh", "-c"]
        argv = ["xargs", *(["sh", "-c", f'{argv[2]} "$@"', "sh"] if is_script else argv)]
    inner = call.then(argv)
    if args[end:]:
        inner.stdin = "\n".join(args[end + 1 :]) if args[end] == ":::" else UNKNOWN
    return inner if argv else None


def _item(placeholder: re.Match[str]) -> str:
    return "{}" if placeholder[0] in ("{}", "{1}") else UNKNOWN


def _command_in(runner: str, args: list[str]) -> list[str]:
    judged, text_follows = {*_JUDGED.split(), *MANAGERS}, _TEXT_FOLLOWS.split()
    for at, arg in enumerate(args):
        before, after = args[at - 1] if at else "", "".join(args[at + 1 : at + 2])
        is_path = "/" in arg and not re.search(r"/s?bin/[^/]+$|\.exe$", arg, re.I)
        name = "" if is_path else program_name(arg).partition("@")[0]
        if name in text_follows and not (name in _ALSO_NAMES and before.startswith("-")):
            break
        if " " in arg and (
            runner in _TAKES_SCRIPTS or _SCRIPT_OPTION.fullmatch(before) or _PLACEHOLDER.search(arg)
        ):
            if _could_be_script(arg, judged):
                return ["sh", "-c", arg]
        elif after in ("--run", "--command"):
            continue  # It is only the value of an option, as in `-p git --run SCRIPT`.
        elif name in judged or (name in SHELLS and after.startswith("-")):
            settings = [word for word in args[:at] if re.match(r"[A-Za-z_]\w*=", word)]
            return ["env"] * bool(settings) + [*settings, name, *args[at + 1 :]]
    return []


def _could_be_script(text: str, judged: set[str]) -> bool:
    return any(program_name(word) in judged for word in re.split(r"[\s;&|(]+", text))
