"""List what programs may rely on, one name a line. Run it to add new names to `interface.txt`.

It never removes a line: what is released stays.
"""

import inspect
import pkgutil
from importlib import import_module
from pathlib import Path

import msgspec
from typer.core import TyperGroup

import gitreview
from gitreview.cli import app
from gitreview.mcp.server import Tools
from gitreview.model.views import View

FILE = Path(__file__).with_name("interface.txt")


def _commands(command, name):
    yield name
    arguments = [param for param in command.params if not param.opts[0].startswith("-")]
    yield from (f"{name} argument {number}" for number, _ in enumerate(arguments, 1))
    for param in command.params:
        for option in () if param in arguments else (*param.opts, *param.secondary_opts):
            yield f"{name} {option}" + ("" if param.is_flag else " VALUE")
            yield from (
                f"{name} {option}={choice}" for choice in getattr(param.type, "choices", ())
            )
    for below in command.list_commands(None) if isinstance(command, TyperGroup) else ():
        yield from _commands(command.get_command(None, below), f"{name} {below}")


def _callable(name, function, is_ordered=True):
    yield name
    parameters = (p for p in inspect.signature(function).parameters.values() if p.name != "self")
    for number, parameter in enumerate(parameters, 1):
        place = f" at {number}" if is_ordered and parameter.kind != parameter.KEYWORD_ONLY else ""
        yield f"{name}({parameter.name}{place})"
        if parameter.default is not parameter.empty:
            yield f"{name}({parameter.name}={parameter.default!r})"


def _methods(prefix, kind, is_ordered=True):
    for name, member in vars(kind).items():
        if not name.startswith("_"):
            function = member.fget if isinstance(member, property) else member
            yield from _callable(f"{prefix}{name}", function, is_ordered)


def _views(kind):
    for view in kind.__subclasses__():
        module = view.__module__.removeprefix("gitreview.")
        for field in msgspec.structs.fields(view):
            if module == "model.views":
                yield f"gitreview.views.{view.__name__}.{field.name}"
            yield f"json {view.__name__}.{field.encode_name}"
        yield from _views(view)


def present():
    for package in ("analytics", "compat", "forge", "formats", "hooks", "service"):
        path = import_module(f"gitreview.{package}").__path__
        for module in pkgutil.walk_packages(path, f"gitreview.{package}."):
            import_module(module.name)
    return {
        *_commands(app.root(), "git review"),
        *(f"gitreview.{name}" for name in gitreview.__all__ if hasattr(gitreview, name)),
        *_callable("gitreview.open", gitreview.open),
        *_callable("gitreview.NewComment", gitreview.NewComment),
        *_callable("gitreview.NewReply", gitreview.NewReply),
        *_methods("gitreview.Workspace.", gitreview.Workspace),
        *_methods("mcp ", Tools, is_ordered=False),
        *_views(View),
    }


def released():
    return set(FILE.read_text().splitlines()) if FILE.exists() else set()


if __name__ == "__main__":
    FILE.write_text("".join(f"{line}\n" for line in sorted(released() | present())))
