"""What a shell remembers, and what a command is given and gives back."""

import os

from gitreview.guard.shell.syntax import UNKNOWN, Node

# How sure it is that a command succeeds. A command that nothing is known of is likely to.
YES, LIKELY, UNLIKELY, NO = 2, 1, -1, -2


class Result:
    def __init__(self, status: int = LIKELY, output: str = UNKNOWN) -> None:
        self.status, self.output = status, output


class Refusal(Result):
    """The command was looked into, and fails as things stand."""

    def __init__(self) -> None:
        super().__init__(UNLIKELY, "")


def lines(items: list[str]) -> Result:
    return Result(LIKELY, "".join(f"{item}\n" for item in items))


def locate(folder: str, path: str) -> str:
    """An absolute path, which is UNKNOWN in part if the folder or the path is."""
    if UNKNOWN in folder + path:
        return os.path.join("" if path.startswith(UNKNOWN) else folder, path).rstrip("/")
    return os.path.normpath(os.path.join(folder, path))


def program_name(word: str) -> str:
    """macOS and Windows find a program in any letter case."""
    return word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")


class Call:
    """A program about to start."""

    def __init__(self, argv: list[str], cwd: str, env: dict[str, str], stdin: str) -> None:
        self.argv, self.cwd, self.env, self.stdin = argv, cwd, env, stdin

    @property
    def name(self) -> str:
        return program_name(self.argv[0])

    def then(self, argv: list[str]) -> "Call":
        return Call(argv, self.cwd, dict(self.env), self.stdin)


class Scope:
    """A variable is a list, to serve for arrays. One that was never seen has an unknown value."""

    def __init__(self, cwd: str, env: dict[str, str], args: list[str]) -> None:
        self.cwd, self.args = cwd, args
        self.variables = {name: [value] for name, value in env.items()}
        self.variables.update(PWD=[cwd], OLDPWD=[UNKNOWN])
        self.exported = set(env)
        self.functions: dict[str, Node] = {}
        self.folders: list[str] = []
        self.stdin = UNKNOWN
        self.leaving = ""
        """`exit`, `return`, `break` or `continue`, until that has taken effect."""

    def copy(self) -> "Scope":
        twin = Scope(self.cwd, {}, self.args)
        twin.variables, twin.exported = dict(self.variables), set(self.exported)
        twin.functions, twin.folders = dict(self.functions), list(self.folders)
        twin.stdin = self.stdin
        return twin

    def environment(self) -> dict[str, str]:
        return {name: value[0] for name in self.exported if (value := self.variables.get(name))}

    def enter(self, folder: str) -> None:
        self.variables.update(OLDPWD=[self.cwd], PWD=[folder])
        self.cwd = folder
