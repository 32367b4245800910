"""Read threads and their history."""

from itertools import chain
from typing import Annotated

import typer

from gitreview.cli.arguments import All, At, Paths, ThreadId
from gitreview.cli.opening import service
from gitreview.cli.render import summaries, team
from gitreview.cli.render.threads import ThreadPrinter
from gitreview.cli.terminal import emit
from gitreview.model.events import Priority
from gitreview.model.state import Party
from gitreview.service.locations import location


def list_(
    paths: Paths = None,
    all: All = False,
    waiting: Annotated[Party | None, typer.Option(help="Only those that wait on them.")] = None,
    source: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only those from here: human, agent.")
    ] = None,
    priority: Annotated[
        Priority | None, typer.Option(case_sensitive=False, help="Only those of this priority.")
    ] = None,
    drafts: Annotated[bool, typer.Option("--drafts", help="Only those with your drafts.")] = False,
    at: At = None,
) -> None:
    """List the open threads, each where its code is now.

    Examples:
      git review list
      git review list lib/ --all
      git review list --waiting author --json
    """
    space = service()
    result = space.threads(
        *paths or (),
        all=all,
        waiting=waiting,
        source=source,
        priority=priority,
        drafts=drafts,
        at=at,
    )
    is_filtered = any((paths, waiting, source, priority, drafts))
    kind = "matching " if is_filtered else "" if all else "open "
    emit(result, lambda: ThreadPrinter(space.root).listing(result, kind))


def show(thread: ThreadId, at: At = None) -> None:
    """Show one thread, with its code then and now.

    Examples:
      git review show t_k3x9
    """
    space = service()
    result = space.show(thread, at=at)
    emit(result, lambda: ThreadPrinter(space.root).in_full(result))


def log(
    thread: Annotated[
        str | None,
        typer.Argument(metavar="[THREAD | COMMIT]", help="One thread, or the commit's review."),
    ] = None,
    max_count: Annotated[
        int | None, typer.Option("--max-count", "-n", metavar="N", min=0, help="The newest N.")
    ] = None,
) -> None:
    """Show what happened in the review, newest first.

    Given a commit, it shows the review that brought that commit. `git show ID` prints a shared
    event as it is stored.

    Examples:
      git review log -n 10
      git review log HEAD~3
    """
    review, events = service().history_of(thread)
    result = events[:max_count]
    if review and thread:
        lines = chain(team.brought(thread, review), [""], summaries.log(result))
        emit({"review": review, "events": result}, lambda: lines)
    else:
        emit({"events": result}, lambda: summaries.log(result))


def blame(
    where: Annotated[str, typer.Argument(metavar="PATH[:A[-B]]", help="A file, or lines of it.")],
    at: At = None,
) -> None:
    """Show every discussion of these lines, from all reviews.

    If they have no thread, it shows the reviews that brought them.

    Examples:
      git review blame lib/cart.py:8-20
    """
    space = service()
    path, lines = location(space, where, at)
    result = space.blame(path, lines=lines, at=at)
    reviews = [] if result else space.reviews_behind(path, lines, at)
    text = (
        team.behind(where, reviews) if reviews else ThreadPrinter(space.root).history(result, where)
    )
    emit({"threads": result, "reviews": reviews}, lambda: text)
