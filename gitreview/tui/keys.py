"""Every key: what it does, and how the help and the hints speak of it."""

from collections.abc import Callable, Iterator
from itertools import zip_longest
from typing import NamedTuple

from gitreview.display.team import is_ready
from gitreview.display.words import can_reopen
from gitreview.tui import comparing, editor, inbox, looking, team, writing
from gitreview.tui.layout import motions
from gitreview.tui.layout.palette import Palette
from gitreview.tui.layout.text import Line, fit, say
from gitreview.tui.widgets.dialogs import Sheet
from gitreview.tui.widgets.pane import Hint
from gitreview.tui.window import Window

Command = Callable[[Window], object]

_COLUMN = 36
_FAR = 1 << 30


class Keys(NamedTuple):
    meaning: str
    commands: dict[str, Command]


def _both(down: str, up: str, move: Callable[[Window, int], object]) -> dict[str, Command]:
    return {down: lambda ui: move(ui, 1), up: lambda ui: move(ui, -1)}


def _jumps(down: str, up: str, move: Callable[..., object]) -> dict[str, Command]:
    def jump(ui: Window, way: int) -> object:
        ui.in_files &= move is motions.file
        return move(ui.doc, way)

    return _both(down, up, jump)


def _line(ui: Window, way: int) -> None:
    ui.files.move(way) if ui.in_files else motions.line(ui.doc, way)


def _page(ui: Window, share: float) -> None:
    ui.files.move(int(ui.doc.height * share)) if ui.in_files else motions.page(ui.doc, share)


def _end(ui: Window, way: int) -> None:
    ui.files.move(way * _FAR) if ui.in_files else motions.end(ui.doc, way)


def _enter(ui: Window) -> None:
    ui.files.enter() if ui.in_files else motions.toggle(ui.doc)


def _side(ui: Window, way: int) -> None:
    ui.doc.side = "old" if way > 0 else "new"


def _cancel(ui: Window) -> None:
    if ui.doc.mark or ui.in_files:
        ui.doc.mark, ui.in_files = None, False
    else:
        ui.doc.pattern = None


def _help(ui: Window) -> None:
    ui.overlay.dialog = Sheet("Keys", help_lines)


GROUPS = {
    "Move": [
        Keys("line", _both("j", "k", _line)),
        Keys("half a page", _both("Ctrl-d", "Ctrl-u", lambda ui, way: _page(ui, way / 2))),
        Keys("end, start", _both("G", "g", _end)),
        Keys("hunk", _jumps("]", "[", motions.hunk)),
        Keys("file", _jumps("}", "{", motions.file)),
        Keys("thread", _jumps("m", "M", motions.thread)),
        Keys("thread waiting on you", _jumps("w", "W", motions.waiting)),
        Keys("search", {"/": looking.begin_search}),
        Keys("match", _jumps("n", "N", motions.search)),
        Keys("old or new half", _both("h", "l", _side)),
        Keys("other pane", {"Tab": Window.switch_pane}),
    ],
    "Show": [
        Keys("expand, open or fold", {"Enter": _enter}),
        Keys("fold the file", {"z": lambda ui: motions.fold(ui.doc)}),
        Keys("the whole file", {"Z": lambda ui: motions.whole_file(ui.doc)}),
        Keys("code then and now", {"t": looking.show_then_and_now}),
        Keys("list the threads", {"T": looking.threads}),
        Keys("since your last round", {"L": comparing.since_last}),
        Keys("next, previous commit", _both(")", "(", comparing.step)),
        Keys("a commit or a version", {"p": comparing.choose}),
        Keys("ignore whitespace", {"I": comparing.whitespace}),
        Keys("open any file", {"o": looking.files}),
        Keys("switch review", {"b": looking.reviews}),
        Keys("unified or split", {"|": Window.switch_layout}),
        Keys("hide or show the files", {"f": Window.switch_files}),
        Keys("dark or light", {"D": Window.switch_theme}),
    ],
    "Review": [
        Keys("select lines", {"v": lambda ui: motions.select(ui.doc)}),
        Keys("comment, or reply", {"c": writing.comment}),
        Keys("comment on the file", {"C": writing.comment_on_file}),
        Keys("comment on the review", {"O": writing.comment_on_review}),
        Keys("suggest a change", {"s": writing.suggest}),
        Keys("apply the suggestion", {"a": writing.apply}),
        Keys("resolve, reopen", {"x": writing.resolve, "X": writing.reopen}),
        Keys("edit, delete a comment", {"i": writing.edit, "d": writing.delete}),
        Keys("back to unsaved text", {"u": writing.resume}),
        Keys("mark the file as viewed", {"r": writing.toggle_viewed}),
        Keys("submit with a verdict", {"S": writing.submit}),
    ],
    "Team": [
        Keys("the inbox", {"B": inbox.show}),
        Keys("about the request", {"A": team.about}),
        Keys("request a review", {"R": team.request}),
        Keys("check the review out", {"K": team.checkout}),
        Keys("push the reviews", {"P": team.push}),
        Keys("end it by merging", {"E": team.merge}),
    ],
    "Other": [
        Keys("open in the editor", {"e": looking.edit_file}),
        Keys("copy", {"y": looking.copy}),
        Keys("cancel", {"Esc": _cancel}),
        Keys("this help", {"?": _help}),
        Keys("suspend", {"Ctrl-z": editor.stop_job}),
        Keys("quit", {"q": Window.leave}),
    ],
}
COMMANDS = {k: c for group in GROUPS.values() for keys in group for k, c in keys.commands.items()}
_SAME = {"Down": "j", "Up": "k", "Left": "h", "Right": "l", "Home": "g", "End": "G", "V": "v"}
_SAME |= {"shift+tab": "Tab", "Ctrl-p": "o", "Ctrl-c": "q", "Ctrl-q": "q"}
COMMANDS |= {key: COMMANDS[other] for key, other in _SAME.items()}
for _down, _up in (("PgDn", "PgUp"), ("Ctrl-f", "Ctrl-b"), (" ", "Backspace")):
    COMMANDS |= _both(_down, _up, lambda ui, way: _page(ui, 0.9 * way))


def help_lines(colours: Palette, width: int) -> Iterator[Line]:
    def block(*titles: str) -> Iterator[Line]:
        for title in titles:
            yield [say(title, bold=True)]
            for meaning, commands in GROUPS[title]:
                label = " ".join(commands).replace(" Ctrl-", "/")
                yield [say(f"{label:<9}", colours.blue, bold=True), say(meaning)]
            yield []

    columns = (
        [("Move", "Team", "Other"), ("Review", "Show")]
        if width >= 2 * _COLUMN - 8
        else [(*GROUPS,)]
    )
    if width >= 3 * _COLUMN - 8:
        columns = [("Move", "Other"), ("Review", "Team"), ("Show",)]
    for parts in zip_longest(*(list(block(*titles))[:-1] for titles in columns), fillvalue=[]):
        yield [segment for part in parts for segment in fit(part, width // len(columns))]


def _team_hints(ui: Window) -> list[tuple[str, str]]:
    """None for a review that nobody has asked for."""
    status, page = ui.standing, ui.doc.page
    if not (status and page.versions):
        return []
    is_authors = status.role == "author" and not page.closed
    pairs = [("K", "new commits")] * bool(status.remote_head and page.in_work_tree)
    pairs += [("P", "push")] * any(status.unpushed.values())
    pairs += [("E", "merge")] * (is_authors and is_ready(status))
    pairs += [("R", "ask again")] * (is_authors and status.unrequested)
    return [*pairs, ("B", "inbox")]


def hints(ui: Window) -> list[Hint]:
    """For what the cursor is on, the most useful first."""
    doc, thread = ui.doc, ui.doc.thread
    pairs = [("u", "unsaved text")] * bool(ui.composer.unsaved)
    if ui.in_files:
        pairs += [("Enter", "open"), ("r", "viewed"), ("c", "comment"), ("Tab", "diff")]
    elif doc.mark:
        pairs += [("c", "comment"), ("s", "suggest"), ("y", "copy"), ("Esc", "cancel")]
    elif thread:
        pairs += [("c", "reply"), *[("x", "resolve")] * bool(thread.waiting_on)]
        pairs += [("X", "reopen")] * can_reopen(thread)
        pairs += [("a", "apply")] * (thread.suggestion is not None and not thread.outcome)
        pairs += [("t", "then and now")] * bool(thread.code_changed or thread.nearby)
        pairs += [("i", "edit")] * writing.may_edit(ui)
        pairs += [("Enter", "fold" if doc.section.is_open(thread) else "open")]
    elif doc.row.is_code:
        pairs += [("c", "comment"), ("s", "suggest"), ("v", "select"), ("r", "viewed")]
    elif doc.row.kind == "gap":
        pairs += [("Enter", "expand"), ("Z", "whole file"), ("r", "viewed")]
    else:
        pairs += [("c", "comment"), *[("r", "viewed")] * doc.section.file.is_changed]
        pairs.append(("Enter", "unfold" if doc.section.folded else "fold"))
    pairs += _team_hints(ui)
    pairs += [("w", "your turn")] * bool(doc.page.yours)
    pairs += [(")", "next commit")] * bool(doc.page.commit)
    pairs += [("S", "submit"), ("]", "hunk"), ("}", "file"), ("m", "thread"), ("/", "search")]
    pairs += [("p", "commits")] * (len(doc.page.commits) > 1)
    pairs += [("o", "open"), ("q", "quit"), ("?", "help")]
    return [Hint(*pair) for pair in pairs]
