"""Use the UI as a reader does: press keys, click, and read the screen."""

import asyncio
import time
from contextlib import asynccontextmanager

from rich.cells import cell_len
from textual import events

from gitreview.model.comparison import Comparison
from gitreview.tui.app import ReviewApp
from gitreview.tui.backend import Backend


class Reader:
    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app

    @property
    def strips(self):
        return self.app.screen._compositor.render_strips()

    @property
    def lines(self):
        return [strip.text for strip in self.strips]

    @property
    def screen(self):
        return "\n".join(self.lines)

    @property
    def cursor_line(self):
        edge = self.app.diff.region.x
        return next(line[edge:] for line in self.lines[1:] if "▌" in line[edge:])

    def find(self, text):
        y = next((y for y, line in enumerate(self.lines) if text in line), None)
        assert y is not None, f"no {text!r} in:\n{self.screen}"
        return cell_len(self.lines[y].partition(text)[0]), y

    def style_of(self, text):
        x, y = self.find(text)
        return next(iter(self.strips[y].crop(x, x + 1))).style

    async def press(self, *keys):
        """All at once, as over a slow line."""
        for key in keys:
            self.app.post_message(events.Key(key, key if len(key) == 1 else None))
        await self.pilot.pause(0)
        await self.pilot.pause(0.03)

    async def go_to(self, text):
        await self.press("/", *text, "enter", "escape")

    async def click(self, text, **options):
        await self.pilot.pause()
        await self.pilot.click(offset=self.find(text), **options)

    async def until(self, condition):
        deadline = time.monotonic() + 60
        while not (result := condition()):
            assert time.monotonic() < deadline, self.screen
            await asyncio.sleep(0.02)
        return result

    async def sees(self, text):
        await self.until(lambda: text in self.screen)

    async def loses(self, text):
        await self.until(lambda: text not in self.screen)


@asynccontextmanager
async def reading(repo, size=(110, 40), *, folder="", review=None, dark=True, **compared):
    backend = Backend(repo.path / folder, review, wanted=Comparison(**compared))
    async with ReviewApp(backend, backend.load(backend.service), dark=dark).run_test(
        size=size
    ) as pilot:
        reader = Reader(pilot)
        await reader.sees("? help")
        await reader.until(lambda: pilot.app.doc.height > 1)
        yield reader


def numbered(count):
    return "".join(f"value_{n} = {n}\n" for n in range(1, count + 1))
