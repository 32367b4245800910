"""The way from a key to its command."""

from functools import partial

from textual import events

from gitreview.tui import inbox, keys, looking
from gitreview.tui.widgets.composer import key_name
from gitreview.tui.widgets.dialogs import Picker
from gitreview.tui.widgets.pane import Hint
from gitreview.tui.window import Window


class ReviewApp(Window, inherit_bindings=False):
    def on_ready(self) -> None:
        self.run_worker(inbox.show_if_idle(self))

    async def on_event(self, event: events.Event) -> None:
        """Keys are run here, in order, so that those typed ahead go where the earlier ones lead."""
        is_typing = self.composer.display and not self.overlay.dialog
        if isinstance(event, events.Key) and not (event.is_forwarded or is_typing):
            self.press(key_name(event))
            return
        if isinstance(event, events.Paste) and not is_typing:
            if self.search or isinstance(self.overlay.dialog, Picker):
                for char in "".join(event.text.splitlines()[:1])[:200]:
                    self.press(char)
            return
        if is_typing and isinstance(event, events.Key | events.Paste):
            self.screen.set_focus(self.composer.field, scroll_visible=False)
        await super().on_event(event)

    def press(self, key: str) -> None:
        in_field = "Esc" if key == "Ctrl-c" else key
        if self.overlay.dialog:
            self.do(partial(self.overlay.dialog.press, in_field))
        elif self.composer.display:
            self.composer.press(key)
        elif self.search:
            self.do(partial(looking.search_key, self, self.search, in_field))
        elif command := keys.COMMANDS.get(key):
            if self.doc.cursor not in self.doc.window():
                self.doc.go(self.doc.cursor)
            self.do(partial(command, self))

    def hints(self) -> list[Hint]:
        if self.overlay.dialog:
            return list(self.overlay.dialog.hints)
        return self.composer.hints if self.composer.display else keys.hints(self)
