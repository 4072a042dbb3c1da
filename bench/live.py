"""How long a reader waits after pressing Run, and how much they download."""

import time

from playwright.sync_api import Locator, sync_playwright

from tools.browser import launch, serve
from tools.pages import SITE, lessons

_RUN = """(block) => new Promise((finished) => {
  new MutationObserver(() => block.dataset.state === "busy" || finished(block.dataset.state))
    .observe(block, { attributeFilter: ["data-state"] });
  (block.querySelector(".live-check") ?? block.querySelector(".live-run")).click();
})"""


def _seconds(block: Locator) -> float:
    started = time.perf_counter()
    if (state := block.evaluate(_RUN)) not in ("done", "wrong"):
        raise RuntimeError(f"A block ended in the state {state!r}.")
    return time.perf_counter() - started


def main() -> None:
    if not (SITE / "live").exists():
        print("The pages' code is not timed, since the site is not built.")
        return
    size = sum(path.stat().st_size for path in (SITE / "live").glob("*.gzip"))
    print(f"Python and the editor: {size / 1e6:.1f} MB (target 13). New browser, localhost:")
    server = serve(SITE)
    with sync_playwright() as playwright:
        for page in (page for page in lessons() if page.code_in("live")):
            with launch(playwright) as browser:
                tab = browser.new_page()
                tab.goto(f"http://127.0.0.1:{server.server_port}/tutorials/{page.name}.html")
                tab.wait_for_timeout(1000)
                blocks = tab.locator("[data-block]").all()
                first, *later = map(_seconds, [blocks[0], *blocks])
            print(
                f"  {page.name:14} first result {first:.1f} s (target 4), "
                f"slowest later run {max(later):.2f} s (target 1)",
                flush=True,
            )
