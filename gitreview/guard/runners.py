"""Project tools that run a command in their own environment.

They are not among the shell's wrappers, as a user's rule against `python` must let `uv run` pass.
"""

from gitreview.guard.shell.options import Options

_OPTIONS = "with= p|python= project= extra= group= env-file= package= directory= n|name= prefix="
_VERBS = {
    **dict.fromkeys(("uv", "poetry", "pipenv", "pdm", "hatch", "pixi", "rye"), ("run",)),
    **dict.fromkeys(("conda", "mamba", "micromamba", "devbox", "op", "doppler"), ("run",)),
    **dict.fromkeys(("bundle", "npm", "pnpm", "yarn", "asdf", "direnv"), ("exec",)),
    "mise": ("exec", "x"),
    "nix": ("develop", "shell"),
}


def command_run_by(name: str, args: list[str]) -> list[str]:
    if not args or args[0] not in _VERBS.get(name, ()):
        return []
    if name in ("mise", "nix"):
        marks = (at for at, arg in enumerate(args) if arg in ("--", "-c", "--command"))
        return args[next(marks, len(args)) + 1 :]
    # direnv first names the folder whose environment it loads.
    return Options(_OPTIONS, args[1:], stop_at_operand=True).operands[name == "direnv" :]
