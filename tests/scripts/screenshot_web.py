"""Make the README's picture from the real server: `make screenshot`. It needs Chromium."""

import os
import sys
import tempfile
from pathlib import Path

import showcase
from sandbox import sealed_environment
from serving import Server, chromium


def shoot(repo, target):
    server = Server(repo)
    try:
        with chromium() as browser:
            page = browser.new_page(
                viewport={"width": 1280, "height": 760}, device_scale_factor=1.25
            )
            page.goto(server.address)
            page.locator(".tree [data-is-current]").wait_for()
            page.locator(".suggestion").wait_for()
            page.screenshot(path=target)
    finally:
        server.stop()


if __name__ == "__main__":
    output = Path(sys.argv[1] if len(sys.argv) > 1 else "docs/web.png").resolve()
    with tempfile.TemporaryDirectory() as scratch:
        sealed = sealed_environment(Path(scratch) / "home")
        os.environ.clear()
        os.environ.update(sealed)
        shoot(showcase.build(Path(scratch))[0], output)
