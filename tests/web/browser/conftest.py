import shutil

import pytest
from playwright.sync_api import expect

from serving import Server, chromium

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser():
    if not shutil.which("chromium"):
        pytest.fail("These tests need `chromium` on PATH.")
    with chromium() as launched:
        yield launched


@pytest.fixture
def serve():
    servers = []

    def start(*args, **options):
        servers.append(Server(*args, **options))
        return servers[-1]

    yield start
    assert [server.stop() for server in servers] == [""] * len(servers)


@pytest.fixture
def page(browser):
    """A tab. A script's error, a breach of the security policy or a request elsewhere fails it."""
    context = browser.new_context(viewport={"width": 1400, "height": 900})
    context.grant_permissions(["clipboard-read", "clipboard-write"])
    tab, faults = context.new_page(), []
    tab.set_default_timeout(30_000)
    tab.on("pageerror", lambda error: faults.append(error.stack))
    tab.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    tab.on("request", lambda r: r.url.startswith("http://127.0.0.1:") or faults.append(r.url))
    yield tab
    context.close()
    assert faults == []
