"""The options that every command shares, before its name or after."""

from typing import Any

from typer.core import TyperOption


class Settings:
    json: bool = False
    review: str | None = None
    agent: str | None = None
    after_dashes: int | None = None
    """How many arguments follow `--`."""


settings = Settings()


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
