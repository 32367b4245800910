"""Setting up the gate, which programs have no promised way to do."""

from pathlib import Path

from gitreview.model import views
from gitreview.service import use_cases as use
from gitreview.service.service import Service


def policy(service: Service) -> views.Policy:
    with service.session.context() as ctx:
        return use.policy_files.explain(ctx)


def init_policy(service: Service) -> views.Policy:
    with service.session.context() as ctx:
        return use.policy_files.init(ctx)


def add_signer(service: Service, email: str, key_file: str) -> views.Policy:
    with service.session.context() as ctx:
        return use.policy_files.add(ctx, email, key_file)


def dismiss(service: Service, email: str, reason: str) -> views.Dismissal:
    return service.session.read(use.stating.dismiss, email, reason)


def set_hook(service: Service, is_wanted: bool) -> tuple[Path, bool]:
    """The pre-receive hook's file, and whether anything changed."""
    with service.session.context() as ctx:
        return (use.server.install if is_wanted else use.server.uninstall)(ctx)
