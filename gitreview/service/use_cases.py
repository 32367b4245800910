"""The use cases, each loaded when it is first named, so that a command pays for no other's."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gitreview.analytics import database, location, questions, recording, report, search, sql
    from gitreview.compat import coderabbit, fetching, posting, storing
    from gitreview.forge import creating, sync
    from gitreview.workflow.core import provenance, remotes
    from gitreview.workflow.gate import checking, policy_files, stating, verdicts, verifying
    from gitreview.workflow.reviews import lifecycle
    from gitreview.workflow.rounds import arguments, diffing, publishing
    from gitreview.workflow.setup import doctor, enrolling, server
    from gitreview.workflow.team import (
        checking_out,
        exchanging,
        inbox,
        merging,
        requesting,
        standing,
    )
    from gitreview.workflow.threads import (
        activity,
        amending,
        answering,
        blaming,
        commenting,
        reading,
        suggestions,
    )
    from gitreview.workflow.turns import claiming, waiting

_MODULES = {
    "analytics": "database location questions recording report search sql",
    "compat": "coderabbit fetching posting storing",
    "forge": "creating sync",
    "workflow.core": "provenance remotes",
    "workflow.gate": "checking policy_files stating verdicts verifying",
    "workflow.reviews": "lifecycle",
    "workflow.rounds": "arguments diffing publishing",
    "workflow.setup": "doctor enrolling server",
    "workflow.team": "checking_out exchanging inbox merging requesting standing",
    "workflow.threads": "activity amending answering blaming commenting reading suggestions",
    "workflow.turns": "claiming waiting",
}


def __getattr__(name: str) -> object:
    for package, names in _MODULES.items():
        if name in names.split():
            return import_module(f"gitreview.{package}.{name}")
    raise AttributeError(name)
