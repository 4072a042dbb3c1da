"""The browser that the tests and benchmarks drive, and a server for it."""

import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import Browser, Playwright


def launch(playwright: Playwright, bare: bool = False) -> Browser:
    """Chromium from $CHROMIUM or PATH, or else the one that `playwright install` fetched.

    $TEST_BROWSER may name one of Playwright's others: firefox or webkit. `bare` prefers Chromium's
    headless shell, which opens a page in half the time, since it builds no window around it.
    """
    if other := os.environ.get("TEST_BROWSER"):
        return playwright[other].launch()
    names = [os.environ.get("CHROMIUM", "chromium"), "google-chrome", "chromium-browser"]
    if bare and "CHROMIUM" not in os.environ:
        names.insert(0, "chromium-headless-shell")
    path = next(filter(None, map(shutil.which, names)), None)
    return playwright.chromium.launch(executable_path=path)


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        """Requests would bury the results."""


def serve(folder: Path) -> ThreadingHTTPServer:
    """Serve `folder` on a free loopback port, in the background."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(_QuietHandler, directory=str(folder)))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server
