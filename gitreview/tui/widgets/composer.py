"""The box in which a comment, a reply or a verdict is typed."""

from collections.abc import Awaitable, Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import TextArea

from gitreview.model.errors import ReviewError
from gitreview.tui.layout.text import Line, masked, say, strip, tail, width_of
from gitreview.tui.widgets.pane import Hint, Host, Pane

_NAMES = {"escape": "Esc", "pagedown": "PgDn", "pageup": "PgUp", "ctrl+h": "Backspace"}
# Enter and Tab are taken, and a suggestion may need either character.
_TYPED = {"Ctrl-j": "\n", "shift+enter": "\n", "alt+enter": "\n", "Ctrl-t": "\t"}
_EDITING = {binding.key: binding.action for binding in Binding.make_bindings(TextArea.BINDINGS)}


def key_name(event: events.Key) -> str:
    """A key as the help and the manual spell it."""
    if event.is_printable and event.character and not event.key.startswith(("alt+", "ctrl+")):
        return event.character
    key = _NAMES.get(event.key) or event.key.replace("ctrl+", "Ctrl-")
    return key.capitalize() if key.islower() and key.isalpha() else key


class Option(NamedTuple):
    value: str
    label: str
    effect: str


@dataclass
class Form:
    key: Hashable
    """What the text is about. Asking for the same again brings unsaved text back."""
    title: str
    options: Sequence[Option]
    save: Callable[[str, str], Awaitable[Awaitable[object]]]
    """Stores the text with the chosen option's value. Returns the work of showing the result."""
    choice: int = 0
    text: str = ""
    cursor: tuple[int, int] | None = None
    verb: str = "save"
    may_be_empty: bool = False

    def __post_init__(self) -> None:
        self.template = self.text

    @property
    def is_worth_keeping(self) -> bool:
        return self.text.strip() not in ("", self.template.strip())


class Field(TextArea):
    def get_line(self, line_index: int) -> Text:
        # Code to suggest a change to, and pasted text, may hold control characters.
        return Text(masked(self.document.get_line(line_index)), end="", no_wrap=True)

    async def _on_key(self, event: events.Key) -> None:
        # Here and not in the app, so that Enter comes after the letters typed before it.
        if not _composer(self).press(key_name(event)):
            # Left to Textual, Backspace and its like would fall behind letters typed after them.
            if event.key not in _EDITING:
                return
            await self.run_action(_EDITING[event.key])
        event.stop()
        event.prevent_default()


class Heading(Pane):
    def draw(self, width: int, height: int) -> list[Strip]:
        form, colours = _composer(self).form, self.colours
        title = [say(f" {tail(form.title if form else '', width - 5)} ", bold=True)]
        rule = say("━" * (width - 1 - width_of(title)), colours.blue)
        return [strip([say("━", colours.blue), *title, rule], width, colours, colours.panel)]


class Options(Pane):
    _ends: Sequence[int] = ()

    def draw(self, width: int, height: int) -> list[Strip]:
        form, colours = _composer(self).form, self.colours
        if form is None:
            return []
        line: Line = [say(" ")]
        ends = []
        for index, option in enumerate(form.options if len(form.options) > 1 else ()):
            accent = {
                "draft": colours.purple,
                "draft nit": colours.purple,
                "approve": colours.green,
                "request_changes": colours.red,
            }
            if index == form.choice:
                on = accent.get(option.value, colours.blue)
                line.append(say(f" ● {option.label} ", colours.ground, on, bold=True))
            else:
                line.append(say(f" ○ {option.label} ", colours.dim))
            ends.append(width_of(line))
        self._ends = ends
        effect = "Saving…" if _composer(self).is_saving else form.options[form.choice].effect
        line.append(say(f"{' ' * bool(ends)}{effect}", colours.dim))
        return [strip(line, width, colours, colours.panel)]

    def on_click(self, event: events.Click) -> None:
        index = next((n for n, end in enumerate(self._ends) if event.x < end), None)
        if (form := _composer(self).form) and index is not None:
            form.choice = index
            self.redraw()


class Composer(Widget):
    def __init__(self, ui: Host) -> None:
        super().__init__()
        self._ui = ui
        self.field = Field(compact=True, highlight_cursor_line=False)
        self.field.cursor_blink = False
        self.panes = Heading(), Options()
        self.form: Form | None = None
        self._unsaved: dict[Hashable, Form] = {}
        self.display = False

    def compose(self) -> ComposeResult:
        yield from (self.panes[0], self.field, self.panes[1])

    @property
    def is_saving(self) -> bool:
        return self.field.read_only

    @property
    def unsaved(self) -> list[Form]:
        """All typed text that is not stored, the latest last."""
        if self.form:
            self.form.text = self.field.text
        return [f for f in (*self._unsaved.values(), self.form) if f and f.is_worth_keeping]

    @property
    def hints(self) -> list[Hint]:
        assert self.form
        others = self.form.options[self.form.choice + 1 :] or self.form.options[:1]
        switch = [Hint("Tab", others[0].label.lower())] * (len(self.form.options) > 1)
        return [
            Hint("Enter", self.form.verb),
            Hint("Ctrl-j", "new line"),
            *switch,
            *[Hint("Ctrl-t", "type a tab")] * ("\t" in self.form.template),
            Hint("Esc", "close"),
        ]

    def open(self, form: Form) -> None:
        if (earlier := self._unsaved.pop(form.key, None)) and earlier is not form:
            form.text, form.cursor, form.choice = earlier.text, None, 0
            chosen = earlier.options[earlier.choice].value
            form.choice = next((n for n, o in enumerate(form.options) if o.value == chosen), 0)
        self.form, self.display = form, True
        self.field.load_text(form.text)
        self.field.move_cursor(form.cursor or self.field.document.end)
        self.screen.set_focus(self.field, scroll_visible=False)

    def keep(self, form: Form) -> None:
        """For text that a later step has yet to store."""
        if form.is_worth_keeping:
            self._unsaved[form.key] = form

    def forget(self, form: Form) -> None:
        self._unsaved.pop(form.key, None)

    def press(self, key: str) -> bool:
        """Whether the key was one of ours."""
        form = self.form
        if key == "Ctrl-q":
            self._ui.do(self._ui.leave)
        elif form is None or self.is_saving:
            pass
        elif key in ("Enter", "Ctrl-s"):
            self._ui.do(lambda: self._begin_saving(form))
        elif text := _TYPED.get(key):
            self.field.replace(text, *sorted(self.field.selection), maintain_selection_offset=False)
        elif key in ("Tab", "shift+tab"):
            form.choice = (form.choice + (1 if key == "Tab" else -1)) % len(form.options)
            self._ui.redraw()
        elif key == "Esc":
            self._ui.do(lambda: self._set_aside(form))
        else:
            return False
        return True

    def _set_aside(self, form: Form) -> str | None:
        form.text, form.cursor = self.field.text, self.field.cursor_location
        self._close()
        self.keep(form)
        return "Not saved. Your text is kept: u brings it back." if form.is_worth_keeping else None

    def _begin_saving(self, form: Form) -> object:
        form.text = self.field.text
        if not (form.is_worth_keeping or form.may_be_empty):
            return "Type or change something first, or close this with Esc."
        self.field.read_only = True
        return self._save(form)

    async def _save(self, form: Form) -> object:
        try:
            showing = await form.save(form.text, form.options[form.choice].value)
        except ReviewError as error:
            raise ReviewError(error.code, f"not saved: {error.message}", error.hint) from error
        finally:
            self.field.read_only = False
        self._close()
        self._ui.redraw()
        return await showing

    def _close(self) -> None:
        self.form, self.display = None, False
        self.screen.set_focus(None)
        self._ui.doc.go(self._ui.doc.cursor)


def _composer(child: Widget) -> Composer:
    return cast(Composer, child.parent)
