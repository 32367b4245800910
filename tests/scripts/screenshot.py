"""Make the README's picture from the real UI: `make screenshot`.

It needs Chromium and the DejaVu fonts.
"""

import asyncio
import html
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from rich.cells import cell_len

from gitreview.tui.app import ReviewApp
from gitreview.tui.backend import Backend

from sandbox import AVERAGE, CART, GUARDED, Repo, sealed_environment

SIZE = 112, 43
CELL = 9, 18
FONT_PIXELS = 15
DISCOUNT = '''\
"""Discount codes."""

CODES = {"WELCOME": 0.1, "STAFF": 0.25}


def discounted(amount, code):
    return amount * (1 - CODES[code])
'''


def build(folder):
    """A branch on which an agent has answered one comment, and a draft is waiting."""
    repo = Repo.init(folder / "shop").write("lib/cart.py", CART).write("README.md", "# Shop\n")
    repo.write("lib/coupons.py", "COUPONS = {}\n").write("tests/test_cart.py", "import lib.cart\n")
    repo.commit("Add the cart")
    repo.git("switch", "--quiet", "--create", "discounts")
    repo.git("rm", "--quiet", "lib/coupons.py")
    repo.write("lib/discount.py", DISCOUNT)
    repo.write("docs/discounts.md", "# Discounts\n\nOne code for each order.\n")
    repo.write("tests/test_cart.py", "import lib.cart\nimport lib.discount\n")
    repo.replace("lib/cart.py", "with_tax(amount)", "with_tax(amount, rate=TAX_RATE)")
    repo.replace("lib/cart.py", "(1 + TAX_RATE)", "(1 + rate)")
    api = repo.api
    thread = api.comment(
        "lib/cart.py", lines=12, body="This divides by zero for an **empty** cart."
    )
    repo.replace("lib/cart.py", AVERAGE, GUARDED)
    repo.agent.address(thread.id, "`average([])` returns 0 now.")
    api.comment(
        "lib/discount.py",
        lines=7,
        body="An unknown code should cost nothing.",
        suggest="    return amount * (1 - CODES.get(code, 0))",
        draft=True,
    )
    api.viewed("docs", "lib/coupons.py")
    return repo


def page_of(app):
    """The screen as HTML, with each character in its own cell so that lines join up."""
    cells = []
    for y, strip in enumerate(app.screen._compositor.render_strips()):
        x = 0
        for text, style, _ in strip:
            look = style.get_html_style()
            for char in text:
                width = cell_len(char) * CELL[0]
                place = f"left:{x}px;top:{y * CELL[1]}px;width:{width}px"
                cells.append(f'<span style="{place};{look}">{html.escape(char)}</span>')
                x += width
    font = f"{FONT_PIXELS}px/{CELL[1]}px 'DejaVu Sans Mono',monospace"
    rules = f"span{{position:absolute;height:{CELL[1]}px;white-space:pre;font:{font}}}"
    return f"<meta charset=utf-8><style>{rules}</style>{''.join(cells)}"


def photograph(app, target):
    chromium = shutil.which("chromium") or sys.exit("This needs `chromium` on PATH.")
    width, height = app.size.width * CELL[0], app.size.height * CELL[1]
    with tempfile.TemporaryDirectory() as scratch:
        source, shot = Path(scratch) / "screen.html", Path(scratch) / "screen.png"
        source.write_text(page_of(app), encoding="utf-8")
        options = [
            *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
            *("--disable-background-networking", "--disable-component-update"),
            *("--host-resolver-rules=MAP * ~NOTFOUND", "--hide-scrollbars", "--disable-lcd-text"),
            *(f"--user-data-dir={scratch}/profile", f"--screenshot={shot}"),
            f"--window-size={width},{height}",
            *["--no-sandbox"] * (os.getuid() == 0),
        ]
        subprocess.run([chromium, *options, source.as_uri()], check=True, capture_output=True)
        shutil.copyfile(shot, target)


async def shoot(repo, target):
    backend = Backend(repo.path, None)
    os.environ |= {"COLORTERM": "truecolor"}
    app = ReviewApp(backend, backend.load(backend.service))
    async with app.run_test(size=SIZE) as pilot:
        await pilot.press("w")
        await pilot.pause()
        photograph(app, target)


if __name__ == "__main__":
    output = Path(sys.argv[1] if len(sys.argv) > 1 else "docs/ui.png").resolve()
    with tempfile.TemporaryDirectory() as scratch:
        sealed = sealed_environment(Path(scratch) / "home")
        os.environ.clear()
        os.environ.update(sealed)
        asyncio.run(shoot(build(Path(scratch)), output))
