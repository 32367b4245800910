"""Erase a text from the notes, their history and the database."""

from collections.abc import Callable

from gitreview.analytics import forgetting
from gitreview.analytics.database import History
from gitreview.model import views
from gitreview.service.service import Service
from gitreview.workflow.purge import planning, purging
from gitreview.workflow.purge.planning import Plan as Plan


def purge(
    service: Service, id: str, rewrite: str | None, confirm: Callable[[Plan], None]
) -> views.Purged:
    """`confirm` raises to stop it. `rewrite` names a remote whose history is to be replaced."""
    with service.session.reading() as ctx:
        confirm(planning.plan(ctx, id))
        plan = purging.purge(ctx, id)
        forgetting.forget(History(ctx), plan.texts, plan.on_github)
        return purging.erase(ctx, plan, rewrite)
