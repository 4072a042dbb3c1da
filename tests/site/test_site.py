import os
import re
from functools import cache
from urllib.parse import unquote, urldefrag, urljoin, urlparse

import pytest
from axe_playwright_python.sync_playwright import Axe
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from leaklab import palette
from tools.pages import all_pages

PAGES = [page.path.with_suffix(".html").as_posix() for page in all_pages()]
WCAG = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"], "resultTypes": ["violations"]}


@cache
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


@pytest.mark.parametrize(
    ("term", "page"),
    [
        ("missing values", "preprocessing"),
        ("imputation", "preprocessing"),
        ("hyperparameter", "tuning"),
        ("pseudoreplication", "groups"),
        ("random effect", "groups"),
        ("overfitting", "noise"),
        ("leave-one-out", "noise"),
        ("k-fold", "noise"),
        ("spatial autocorrelation", "space"),
        ("species distribution model", "species"),
        ("pseudo-absence", "species"),
        ("cite", "about"),
    ],
)
def test_search_knows_the_readers_own_words(term, page, tab, address):
    tab.goto(address + "teaching.html")
    tab.locator(".aa-Input").fill(term)
    expect(tab.locator(f".aa-Item a[href*='{page}.html']").first).to_be_visible()


def test_the_first_key_skips_to_the_text_and_one_switch_shows_the_code(tab, address):
    tab.goto(address + "tutorials/groups.html")
    tab.keyboard.press("Tab")
    expect(tab.get_by_role("link", name="Skip to the text")).to_be_in_viewport()
    for key in ("Enter", "Tab", "Tab", "Tab"):
        tab.keyboard.press(key)
    expect(tab.get_by_role("switch")).to_be_focused()
    code = tab.locator("section > .cell .backstage")
    assert code.count() > 5 and not any(part.is_visible() for part in code.all())
    tab.keyboard.press("Space")
    assert all(part.is_visible() for part in code.all())


def test_on_a_phone_nothing_that_matters_is_out_of_sight(tab, address):
    tab.set_viewport_size({"width": 390, "height": 844})
    tab.goto(address + "tutorials/groups.html#the-recipe")
    tab.wait_for_timeout(1000)
    bar = tab.locator("#quarto-header").bounding_box()
    assert tab.locator("#the-recipe > h2").bounding_box()["y"] >= bar["y"] + bar["height"]
    expect(tab.locator("#recipe .code-copy-button").first).to_be_visible()
    mark = tab.locator(".live .line-leak .co").bounding_box()
    assert mark["x"] + mark["width"] <= 390
    for error in tab.locator("td:has(.error)", has_text="%").all_text_contents():
        assert "%" in error.partition("±")[0]
    tab.goto(address + "tutorials/noise.html")
    expect(tab.locator(".lab")).to_be_in_viewport()


def test_a_link_to_a_side_question_opens_it(tab, address):
    tab.goto(address + "tutorials/your-script.html#which-leaks-does-it-catch")
    expect(tab.locator("#which-leaks-does-it-catch table")).to_be_visible()


@pytest.mark.clipboard
def test_the_checklist_can_be_ticked_and_copied(tab, address):
    tab.context.grant_permissions(["clipboard-read", "clipboard-write"])
    tab.goto(address + "tutorials/your-data.html")
    tab.get_by_label("We say when each predictor becomes known").check()
    tab.get_by_role("button", name="Copy the checklist").click()
    expect(tab.locator(".checklist [role=status]")).to_contain_text("Copied")
    lines = tab.evaluate("navigator.clipboard.readText()").splitlines()
    assert lines[0] == "The use" and lines[1].startswith("- [ ] We say what will be new")
    assert lines[2].startswith("- [x] We say when each") and len(lines) > 20
