import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.visitor import Visitor
from tests.support.server import PATIENCE, Server

expect.set_options(timeout=1000 * PATIENCE)


@pytest.fixture(scope="package")
def browser(browser_path):
    with sync_playwright() as playwright:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        # The same engine without a window. It is quicker, above all with two tabs.
        path = shutil.which("chromium-headless-shell") or browser_path
        yield playwright.chromium.launch(executable_path=path, args=["--no-proxy-server", only_loopback])


@pytest.fixture(scope="package")
def server():
    with Server() as running:
        yield running


@pytest.fixture
def visit(browser, server):
    """Opens an address in a fresh browser. No script error, traceback or outside request may follow."""
    visitors = []

    def open_address(address, at=server, **options):
        visitors.append(Visitor(browser, at.url, **options))
        visitors[-1].page.goto(address)
        return visitors[-1]

    yield open_address
    for visitor in visitors:
        visitor.leave()
