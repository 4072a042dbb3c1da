import os
import re
from urllib.parse import unquote, urldefrag, urljoin, urlparse

import pytest
from axe_playwright_python.sync_playwright import Axe
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from leaklab import palette
from tools.pages import all_pages

PAGES = [page.path.with_suffix(".html").as_posix() for page in all_pages()]
WCAG = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"], "resultTypes": ["violations"]}


def parse(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


@pytest.mark.parametrize("page", PAGES)
def test_page_is_quiet_accessible_and_fits_a_phone(page, tab, address):
    problems = []
    tab.on("console", lambda message: message.type == "error" and problems.append(message.text))
    tab.on("pageerror", lambda error: problems.append(str(error)))
    tab.on("response", lambda reply: reply.status >= 400 and problems.append(reply.url))

    def only_this_site(route):
        if route.request.url.startswith(address):
            route.continue_()
        else:
            problems.append(f"asked for {route.request.url}")
            route.abort()

    tab.route("**/*", only_this_site)
    tab.goto(address + page)
    tab.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    for width in (1280, 390):
        tab.set_viewport_size({"width": width, "height": 900})
        tab.wait_for_timeout(300)
        assert tab.evaluate("document.documentElement.scrollWidth") <= width
        audit = Axe().run(tab, options=WCAG)
        assert audit.violations_count == 0, audit.generate_report()
    assert not problems


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page, site):
    for node in parse(site / page).select("[href], [src]"):
        link = node.get("href") or node.get("src") or ""
        if urlparse(link).scheme:
            continue
        assert not link.startswith("/"), f"{link} would break under a sub-path"
        path, fragment = urldefrag(urljoin(page, link))
        target = site / unquote(path)
        assert target.exists(), link
        assert not fragment or parse(target).find(id=fragment), link


@pytest.mark.parametrize("page", PAGES)
def test_figures_have_captions_and_alt_text(page, site):
    main = parse(site / page).main
    for image in main.select("img"):
        assert len(image.get("alt", "")) > 40
        assert image.find_parent(class_="lab") or image.find_parent("figure").figcaption.text
    assert not re.search(r"\{python\}|np\.(int|float)\d|Estimate\(|\x1b", main.text)


def test_search_finds_a_lesson(tab, address):
    tab.goto(address + "about.html")
    tab.locator("#quarto-search button").click()
    tab.locator(".aa-Input").fill("intraclass correlation")
    tab.locator(".aa-Item a[href*='tutorials/groups.html']").first.click()
    expect(tab.locator("#title-block-header h1")).to_have_text("Repeated visits")
    assert tab.url.startswith(address)


@pytest.mark.parametrize("page", PAGES)
def test_page_has_a_link_preview(page, site):
    head = parse(site / page).head
    assert head.find(property="og:description")["content"]
    image = head.find(property="og:image")["content"]
    home = os.environ.get("SITE_URL", "").rstrip("/") + "/"
    assert image.startswith(home) and (site / image.removeprefix(home)).is_file()


def test_the_404_page_leads_home_from_any_depth(site):
    home = urlparse(os.environ.get("SITE_URL", "")).path.rstrip("/")
    link = parse(site / "404.html").main.a["href"]
    assert (
        urljoin(f"http://host{home}/tutorials/gone.html", link) == f"http://host{home}/index.html"
    )


def test_the_icon_uses_the_palette(site):
    used = set(re.findall(r"#\w{6}", (site / "favicon.svg").read_text("utf-8")))
    assert used and used <= set(palette.COLOURS.values())


def test_the_site_holds_nothing_but_its_pages_and_their_files(site):
    folders = {path.name for path in site.iterdir() if path.is_dir()}
    assert folders == {"assets", "index_files", "live", "notebooks", "site_libs", "tutorials"}
    pages = {path.relative_to(site).as_posix() for path in site.rglob("*.html")}
    assert pages == {*PAGES, "404.html"}
