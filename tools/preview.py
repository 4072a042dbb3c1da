"""Serve a build on this computer, and build again when a source changes."""

import shutil
import threading
import webbrowser
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from watchfiles import watch

from .pages import ROOT, SITE, BuildError, Page, lessons
from .site import build


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        """Requests would bury the build's progress."""


def serve(folder: Path) -> ThreadingHTTPServer:
    """Serve `folder` on a free loopback port, in the background."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(_QuietHandler, directory=str(folder)))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def preview(only: Page | None) -> None:
    server = serve(build(only, reuse=True))
    page = only.path.with_suffix(".html").as_posix() if only else ""
    address = f"http://127.0.0.1:{server.server_port}/{page}"
    print(f"Serving {address}\nSave a source and reload the page. Ctrl+C stops.", flush=True)
    webbrowser.open(address)
    folders = [ROOT / name for name in ("tutorials", "assets", "src")]
    files = {ROOT / "_quarto.yml", ROOT / "references.bib"}

    def is_source(_: object, name: str) -> bool:
        path = Path(name)
        if path.name.startswith(".") or path.name.endswith("~") or "__pycache__" in path.parts:
            return False
        in_folder = any(path.is_relative_to(folder) for folder in folders)
        return in_folder or path in files or (path.parent == ROOT and path.suffix == ".qmd")

    for changes in watch(ROOT, watch_filter=is_source):
        try:
            saved = {Path(name) for _, name in changes}
            # An edited lesson is ready well before the rest of the site has caught up.
            for lesson in [] if only else lessons():
                if ROOT / lesson.path in saved:
                    pages = build(lesson, reuse=True) / "tutorials"
                    shutil.copytree(pages, SITE / "tutorials", dirs_exist_ok=True)
            build(only, reuse=True)
        except BuildError as error:
            print(error, flush=True)
