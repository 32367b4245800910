"""The changed files and the verdicts of the active review, for a client that draws them."""

import asyncio
from collections.abc import Iterator
from functools import partial

import msgspec

from gitreview.display import team, words
from gitreview.lsp import executing, locations
from gitreview.lsp.executing import Argument
from gitreview.lsp.features import as_response, parsed
from gitreview.lsp.locations import Location, OldSide
from gitreview.lsp.server import Server
from gitreview.model import paths, views
from gitreview.model.errors import InvalidInput
from gitreview.model.text import split_lines
from gitreview.service import page
from gitreview.service.page import File, Page


class _Query(Argument):
    since_last: bool = False


class _Viewed(Argument):
    file: str
    blob: str | None
    """The version that was listed. None takes the mark off."""


def register(server: Server) -> None:
    server.feature("gitreview/changes")(_changes)
    server.feature("gitreview/text")(_text)
    executing.add(server, "markViewed", _Viewed, _mark_viewed)
    executing.add(server, "look", Argument, _look)


async def _changes(ls: Server, params: object) -> object:
    with as_response():
        query = parsed(params, _Query)
        project = ls.project(locations.require(query.uri).root)
        shown, status, _ = await asyncio.to_thread(project.overview.changes, query.since_last)
        changed = [file for file in shown.files if file.is_changed]
        forms = await asyncio.to_thread(lambda: [file.form for file in changed])
    files = [
        {
            "file": file.path,
            "oldFile": file.old.path if file.old else None,
            "status": file.status,
            "form": form,
            "blob": file.blob,
            "viewed": file.path in shown.viewed,
            "generated": file.generated,
            "uri": ls.uri_of(Location(project.root, file.path)) if file.new else None,
            "oldUri": _old_uri(Location(project.root, ""), shown, file),
        }
        for file, form in zip(changed, forms, strict=True)
    ]
    return msgspec.to_builtins(
        {
            "compared": words.compared(shown.comparison, shown),
            "files": files,
            "notes": shown.notes,
            "status": status,
            "drift": team.drift(status),
            "reviewers": list(_reviewers(status)),
        }
    )


def _old_uri(root: Location, shown: Page, file: File) -> str | None:
    if file.old is None or not paths.is_safe(file.old.path):
        return None
    side = OldSide(file.old.blob, shown.comparison.since_last)
    return locations.uri_of_old(root._replace(path=file.old.path), shown.base, side)


def _reviewers(status: views.Status) -> Iterator[dict[str, str]]:
    """Everyone who has given or dismissed a verdict, and then those who are yet to."""
    for round in status.verdicts:
        yield {
            "who": words.who(round),
            "state": "stale" if round.stale else round.verdict,
            "says": team.verdict(round),
            "when": words.when(round.created_at, brief=True),
            "body": round.body,
        }
    for lifted in status.dismissals:
        yield {
            "who": lifted.author,
            "state": "dismissal",
            "says": team.dismissal(lifted),
            "when": words.when(lifted.created_at, brief=True),
            "body": lifted.body,
        }
    for each in team.without_verdict(status):
        says = words.REVIEWER_STATES[each.state]
        yield {"who": each.email, "state": each.state, "says": says, "when": "", "body": ""}


async def _text(ls: Server, params: object) -> object:
    with as_response():
        at = locations.require(parsed(params, Argument).uri)
        if at.old_side is None:
            message = "the editor asked for the text of something that is no earlier version"
            raise InvalidInput("bad_request", message, "Give an `oldUri` of gitreview/changes.")
        overview = ls.project(at.root).overview
        data = await asyncio.to_thread(lambda: overview.old_side(at)[1].old_data)
    return {"text": "\n".join(split_lines(data)) + "\n" * data.endswith(b"\n")}


async def _mark_viewed(ls: Server, it: _Viewed) -> None:
    overview = ls.project(locations.require(it.uri).root).overview
    shown = await asyncio.to_thread(overview.shown)
    await executing.write(
        ls, it.uri, partial(page.mark_viewed, page=shown, blobs={it.file: it.blob})
    )


async def _look(ls: Server, it: Argument) -> None:
    """To list the files is not yet to look at them, so the client says when one is opened."""
    project = ls.project(locations.require(it.uri).root)
    await project.run_aside(lambda service: page.note_shown(service, project.overview.shown()))
