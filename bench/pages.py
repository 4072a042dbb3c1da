"""Load each built page over a slow link, and time its lab."""

from playwright.sync_api import sync_playwright

from tools.browser import launch, serve
from tools.pages import SITE, all_pages

_LINK = {"offline": False, "latency": 40, "downloadThroughput": 1.25e6, "uploadThroughput": 1.25e6}
_WATCH = """
window.seen = { paint: 0, shift: 0 };
const watch = (type, note) =>
  new PerformanceObserver((list) => list.getEntries().forEach(note))
    .observe({ type, buffered: true });
watch("largest-contentful-paint", (entry) => (seen.paint = entry.startTime));
watch("layout-shift", (entry) => (seen.shift += entry.value));
"""
_SLOWEST_REDRAW = """() => Math.max(0, ...[...document.querySelectorAll(".lab input, .lab button")]
  .map((control) => {
    const started = performance.now();
    const moved = new Event("input", { bubbles: true });
    control.type === "range" ? control.dispatchEvent(moved) : control.click();
    document.body.getBoundingClientRect();
    return performance.now() - started;
  }))"""


def main() -> None:
    server = serve(SITE)
    print("At 10 Mbit/s and 40 ms, with an empty cache and no compression:")
    with sync_playwright() as playwright, launch(playwright) as browser:
        for page in all_pages():
            for width in (1280, 390):
                with browser.new_context(viewport={"width": width, "height": 850}) as context:
                    tab = context.new_page()
                    tab.add_init_script(_WATCH)
                    context.new_cdp_session(tab).send("Network.emulateNetworkConditions", _LINK)
                    path = page.path.with_suffix(".html").as_posix()
                    tab.goto(f"http://127.0.0.1:{server.server_port}/{path}")
                    tab.wait_for_timeout(500)
                    seen, redraw = tab.evaluate("seen"), tab.evaluate(_SLOWEST_REDRAW)
                print(
                    f"  {page.name:14}{width:5} px: main content {seen['paint'] / 1000:.2f} s, "
                    f"layout shift {seen['shift']:.4f}, lab redraw {redraw:.0f} ms",
                    flush=True,
                )
