"""Take up text that was begun in a browser, which may outlive the process that showed the page."""

from collections import deque

from msgspec import Struct
from msgspec.structs import replace

from gitreview.checkout.capture import Captured
from gitreview.model.errors import NotFound
from gitreview.model.events import Side
from gitreview.model.text import split_lines
from gitreview.service import composing
from gitreview.service.composing import BegunComment, BegunEdit, BegunReply, BegunVerdict, Lines
from gitreview.service.page import File, Page, Place, begin_comment
from gitreview.service.service import Service
from gitreview.workflow.core.active import Audience

_RECENT_PAGES = 6
_KEPT_FILES = 200


class Shown(Struct, frozen=True, kw_only=True):
    """What the writer saw when they began. The browser keeps it with their text."""

    private: bool = False
    draft: bool = False
    path: str | None = None
    side: Side = "new"
    blob: str = ""
    lines: Lines = None
    quote: list[str] = []
    """The text of those lines."""


class Versions:
    """The versions of files that text has been begun on, or that it may be at any moment."""

    def __init__(self) -> None:
        self._pages: deque[Page] = deque(maxlen=_RECENT_PAGES)
        self._kept: dict[tuple[str | None, Side, str], Captured] = {}

    def note(self, page: Page) -> None:
        if not any(other.files == page.files for other in self._pages):
            self._pages.appendleft(page)

    def keep(self, page: Page, shown: Shown) -> Captured | None:
        key = shown.path, shown.side, shown.blob
        for each in () if key in self._kept else (page, *self._pages):
            if (file := _file(each, shown)) and _blob(file, shown.side) == shown.blob:
                self._kept[key] = each.captured(Place(file, shown.side))
                break
        if len(self._kept) > _KEPT_FILES:
            del self._kept[next(iter(self._kept))]
        return self._kept.get(key)

    def find(self, page: Page, shown: Shown) -> tuple[Captured, Lines]:
        """The version that was shown or, if that is forgotten, the same lines in today's."""
        if (file := _file(page, shown)) and file.converted:
            # Its lines are not those that git stores.
            return page.captured(Place(file, shown.side)), None
        if captured := self.keep(page, shown):
            return captured, shown.lines
        if file:
            captured = page.captured(Place(file, shown.side))
            if shown.lines is None:
                return captured, None
            lines, size, was = split_lines(captured.data), len(shown.quote), shown.lines[0]
            starts = [n + 1 for n in range(len(lines)) if lines[n : n + size] == shown.quote]
            if size and starts:
                start = min(starts, key=lambda number: abs(number - was))
                return captured, (start, start + size - 1)
        message = f"the code of '{shown.path}' that you began on is gone"
        raise NotFound("code_gone", message, "Copy your text, and begin on the lines as they are.")


def comment(service: Service, page: Page, versions: Versions, shown: Shown) -> BegunComment:
    file, lines = (None, None) if shown.path is None else versions.find(page, shown)
    is_secret = bool(file and file.sensitive)
    return BegunComment(service, _audience(page, shown.private and not is_secret), file, lines)


def comment_on_commit(service: Service, page: Page, shown: Shown) -> BegunComment:
    return begin_comment(service, replace(page, audience=_audience(page, shown.private)), None)


def reply(service: Service, thread: str, shown: Shown) -> BegunReply:
    now = composing.begin_reply(service, thread).thread
    return BegunReply(service, replace(now, private=shown.private, draft=shown.draft))


def edit(service: Service, comment: str, shown: Shown) -> BegunEdit:
    now = composing.begin_edit(service, comment).comment
    return BegunEdit(service, replace(now, private=shown.private, draft=shown.draft))


def verdict(service: Service, page: Page, tree: str, shown: Shown) -> BegunVerdict:
    """The page is as things are now. The browser begins a verdict only while a review is open."""
    return BegunVerdict(service, _audience(page, shown.private), tree, page.review, was_open=True)


def _audience(page: Page, was_private: bool) -> Audience:
    return page.audience._replace(private=was_private or page.audience.private)


def _file(page: Page, shown: Shown) -> File | None:
    files = (file for file in page.files if file.path == shown.path)
    return next((file for file in files if _blob(file, shown.side)), None)


def _blob(file: File, side: Side) -> str | None:
    entry = file.old if side == "old" else file.new
    return entry.blob if entry else None
