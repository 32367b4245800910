"""The options that every command shares, before its name or after."""

from typing import TYPE_CHECKING, Any

from typer.core import TyperOption

if TYPE_CHECKING:
    from gitreview.service.service import Service
    from gitreview.workflow.session import Session


class Settings:
    json: bool = False
    review: str | None = None
    agent: str | None = None


settings = Settings()


def service() -> "Service":
    from gitreview.cli.terminal import progress, warn
    from gitreview.service.service import Service

    return Service.open(
        None, review=settings.review, agent=settings.agent, progress=progress, warn=warn
    )


def session() -> "Session":
    return service().session


def shared_options() -> list[TyperOption]:
    def option(name: str, help: str, **details: Any) -> TyperOption:
        def store(_context: object, _option: object, value: object) -> None:
            if value not in (None, False):
                setattr(settings, name, value)

        return TyperOption(
            param_decls=[f"--{name}"], help=help, callback=store, expose_value=False, **details
        )

    return [
        option("review", "Work on this review, not the active one.", metavar="NAME"),
        option("agent", "Act as this agent of yours.", metavar="NAME"),
        option("json", "Print one JSON document.", is_flag=True),
    ]
