"""The commands by which an agent keeps itself busy."""

from typing import Annotated

import typer

from gitreview.cli.arguments import Paths, ThreadId
from gitreview.cli.opening import service
from gitreview.cli.render import summaries, team
from gitreview.cli.render.receipts import report
from gitreview.cli.render.threads import ThreadPrinter
from gitreview.cli.settings import settings
from gitreview.cli.terminal import emit, notify
from gitreview.model.state import Party

NOTHING_CAME = 3


def wait(
    name: Annotated[
        str | None, typer.Argument(metavar="[REMOTE]", help="The remote for --remote.")
    ] = None,
    party: Annotated[Party, typer.Option("--as", help="Your part in the review.")] = "author",
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", min=0, help="Give up after this long.")
    ] = None,
    remote: Annotated[bool, typer.Option("--remote", help="Fetch now and then, too.")] = False,
    all: Annotated[
        bool, typer.Option("--all", "-a", help="Wait until the inbox has something. It fetches.")
    ] = False,
) -> None:
    """Wait until it is your turn, and show the threads.

    An author waits for threads, replies and verdicts, and a reviewer for answers. Threads in which
    you have the last word do not count. Exits with 3 if nothing came.

    Examples:
      git review wait --timeout 540 --json
      git review wait --as reviewer --remote
      git review wait --all
    """
    if name and not remote:
        raise typer.BadParameter("a REMOTE goes with --remote.")
    space = service()
    source = space.remote(name) if remote else None
    if all:
        notify("Waiting for the inbox…")
        inbox = space.wait_for_inbox(timeout, source)
        notify("")
        emit(inbox, lambda: team.inbox(inbox))
        raise typer.Exit(NOTHING_CAME if inbox.timed_out else 0)
    notify(f"Waiting as the {party}…")
    news = space.wait_for(party, timeout, source)
    notify("")
    emit(news, lambda: summaries.news(news, ThreadPrinter(space.root)))
    if news.timed_out:
        raise typer.Exit(NOTHING_CAME)


def next_(
    paths: Paths = None,
    ttl: Annotated[float, typer.Option(metavar="SECONDS", help="How long the claim lasts.")] = 1800,
) -> None:
    """Claim the most urgent thread that nobody is working on, and show it.

    The claim ends when the thread is answered, or after half an hour. Exits with 3 if no thread is
    free.

    Examples:
      git review next --json
      git review next lib/ --agent fixer-2
    """
    space = service()
    thread = space.claim_next(*paths or (), ttl=ttl)
    if thread is None:
        emit(None, lambda: ["No thread is free and waiting on the author."])
        raise typer.Exit(NOTHING_CAME)
    emit(thread, lambda: ThreadPrinter(space.root).in_full(thread))


def unclaim(thread: ThreadId) -> None:
    """Leave a claimed thread to another agent.

    Examples:
      git review unclaim t_k3x9
    """
    space = service()
    report(space, "Released", space.unclaim(thread))


def mcp() -> None:
    """Serve the review to an agent over MCP.

    It speaks on standard input and output. Only its `inbox` and `request` tools reach a remote.

    Examples:
      git review mcp --agent codex
    """
    from gitreview.mcp.server import serve

    serve(settings.review, settings.agent)
