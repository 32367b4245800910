"""Code review that lives in the git repository.

    review = gitreview.open(".")
    thread = review.comment("app.py", lines=(10, 12), body="Handle the empty list.")

The names in `__all__` are the public API. Every other module may change.
"""

from importlib import import_module

# Not imported: `typing` would cost the guard, which runs before every command, a sixth of its time.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitreview.model import views
    from gitreview.model.errors import ReviewError
    from gitreview.model.requests import NewComment, NewReply
    from gitreview.model.version import __version__ as __version__
    from gitreview.service.workspace import Workspace, open

__all__ = ["NewComment", "NewReply", "ReviewError", "Workspace", "open", "views"]

# Loaded on first use, so that importing one light module of the package stays light.
_HOMES = {
    "NewComment": "model.requests",
    "NewReply": "model.requests",
    "ReviewError": "model.errors",
    "Workspace": "service.workspace",
    "open": "service.workspace",
    "__version__": "model.version",
}


def __getattr__(name: str) -> object:
    if name == "views":
        return import_module("gitreview.model.views")
    if name in _HOMES:
        return getattr(import_module(f"gitreview.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'gitreview' has no attribute '{name}'")
