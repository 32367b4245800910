"""The tree of commands. A command's module is imported only when that command is wanted."""

import inspect
import os
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup, TyperOption

import gitreview
from gitreview.cli.settings import settings, shared_options

# For each heading in the help: modules in `commands`, and the commands that each one holds.
# A function is named after its command.
_ABOVE = {
    "Every day": {
        "reviews": "status",
        "rounds": "diff",
        "editors": "ui web",
        "threads": "comment",
        "reading": "list",
    },
    "As a team": {"team": "request inbox checkout merge"},
    "Threads": {
        "threads": "reply address skip resolve reopen move edit delete",
        "purge": "purge",
    },
    "Reading": {"reading": "show log blame"},
    "Rounds": {"rounds": "submit viewed publish apply check"},
    "Protected branches": {"gate": "policy dismiss verify"},
    "Reviews": {"reviews": "reviews start switch close"},
    "Git remotes": {"remotes": "init deinit push fetch doctor"},
    "Pull requests": {"pulls": "pr"},
    "History": {"history": "db", "formats": "import export"},
    "Agents": {"agents": "wait next unclaim mcp", "hooks": "hooks"},
    "Editors": {"editors": "lsp"},
    "For users of myk-claude-tools": {"compat": "coderabbit", "release": "release"},
    "Help": {"manual": "help completion"},
}
# The same for each command that has subcommands.
_BELOW = {
    "reviews": {
        "reviews": "rename reopen delete",
        "compat": "fetch poll post pending-fetch pending-update",
        "history": "store",
    },
    "pr": {
        "pulls": "create pull push sync checkout parse",
        "compat": "diff post-comment claude-md",
    },
    "db": {
        "history": "report search stats patterns dismissed find-similar query sync rebuild",
    },
    "import": {"formats": "folder sarif", "history": "reviews-db"},
    "export": {"formats": "folder markdown"},
    "policy": {"gate": "init add"},
    "hooks": {"hooks": "install uninstall"},
    "coderabbit": {"compat": "check trigger"},
    "release": {"release": "info create detect-versions bump-version"},
}
GROUPS, SUBCOMMANDS = (
    {
        key: {name: module for module, names in modules.items() for name in names.split()}
        for key, modules in table.items()
    }
    for table in (_ABOVE, _BELOW)
)
MODULES = {name: module for group in GROUPS.values() for name, module in group.items()}
_CONTEXT = {"help_option_names": ["-h", "--help"], "max_content_width": 100}
_ABOUT = """Code review that lives in the git repository, for people and their coding agents.

With no command, shows the status and what to do next.

Examples:
  git review comment lib/cart.py:8-9 -m "Handle the empty list."
  git review list
  git review address t_k3x9 -m "Returns 0 now."
  git review resolve --addressed
  git review request bob
  git review inbox
"""

Command = TyperCommand | TyperGroup


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        # The parser drops `--`, which tells paths from revisions.
        settings.after_dashes = len(args) - args.index("--") - 1 if "--" in args else None
        return super().parse_args(ctx, args)


class _Root(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(MODULES)

    def get_command(self, ctx: Any, cmd_name: str) -> Command | None:
        return load(cmd_name)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] not in MODULES:
            # Typer suggests a near name from the keys alone.
            self.commands = dict.fromkeys(MODULES, self)
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, MODULES))
        for heading, names in GROUPS.items():
            rows = [(name.ljust(width), summary(load(name))) for name in names]
            with formatter.section(heading):
                formatter.write_dl(rows)


def program_name() -> str:
    return "gitreview" if os.path.basename(sys.argv[0]).startswith("gitreview") else "git review"


def root() -> TyperGroup:
    version = TyperOption(
        param_decls=["--version"],
        help="Print the version.",
        is_flag=True,
        is_eager=True,
        expose_value=False,
        callback=_print_version,
    )
    group = _group(_Root, _ABOUT, lambda: _function("reviews", "status")())
    group.params.append(version)
    return group


def load(name: str) -> Command | None:
    if (module := MODULES.get(name)) is None:
        return None
    function = _function(module, name)
    if name not in SUBCOMMANDS:
        return _command(name, function, shared=module != "manual")
    group = _group(TyperGroup, inspect.getdoc(function) or "", function)
    group.name = name
    for below, home in SUBCOMMANDS[name].items():
        function = _function(home, f"{name}_{below.replace('-', '_')}")
        group.add_command(_command(below, function, shared=True))
    return group


def summary(command: Command | None) -> str:
    return (command.help or "").partition("\n")[0] if command else ""


def _function(module: str, name: str) -> Callable[..., None]:
    found = vars(import_module(f"gitreview.cli.commands.{module}"))
    function: Callable[..., None] = found.get(f"{name}_") or found[name]
    return function


def _split(doc: str) -> dict[str, Any]:
    """A docstring as help, with its examples set apart so that they are not wrapped."""
    prose, found, examples = doc.partition("Examples:\n")
    return {"help": prose.strip(), "epilog": f"\b\n{found}{examples.rstrip()}" if found else None}


def _command(name: str, function: Callable[..., None], shared: bool) -> TyperCommand:
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    about = _split(inspect.getdoc(function) or "")
    app.command(name, cls=_Command, context_settings=_CONTEXT, **about)(function)
    command = typer.main.get_command(app)
    assert isinstance(command, TyperCommand)
    if shared:
        command.params += shared_options()
    return command


def _group(kind: type[TyperGroup], doc: str, default: Callable[[], None]) -> TyperGroup:
    def run_default(context: typer.Context) -> None:
        if context.invoked_subcommand is None:
            default()

    app = typer.Typer(cls=kind, add_completion=False, rich_markup_mode=None)
    app.callback(invoke_without_command=True, context_settings=_CONTEXT, **_split(doc))(run_default)
    group = typer.main.get_group(app)
    group.params += shared_options()
    group.subcommand_metavar = "[COMMAND [ARGS]...]"
    return group


def _print_version(_context: object, _option: object, wanted: bool) -> None:
    if wanted:
        typer.echo(f"gitreview {gitreview.__version__}")
        raise typer.Exit
