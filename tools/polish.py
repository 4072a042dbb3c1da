"""The changes to Quarto's HTML that its options cannot make."""

import os
import re
from pathlib import Path

from bs4 import BeautifulSoup

from .pages import ROOT, Page

# A code comment that starts with one of these marks its line.
_MARKS = {"# <- leak": "line-leak", "# <- repair": "line-repair"}


_PREVIEW = "index_files/figure-html/fig-glance-output-1.png"
_DOWNLOADS = (
    '<p class="downloads"><a download href="../notebooks/{}.ipynb">This lesson as a notebook</a> '
    '<a download href="../notebooks.zip">All notebooks, ready to run (zip)</a></p>'
)


def polish(page: Page, site: Path) -> None:
    path = site / page.path.with_suffix(".html")
    soup = BeautifulSoup(path.read_text("utf-8"), "html.parser")
    if page.is_lesson:
        links = BeautifulSoup(_DOWNLOADS.format(page.name), "html.parser")
        soup.select("#title-block-header")[0].append(links)
    _add_to_head(soup, page)
    for solution in soup.select("div.answer"):
        solution.name = "details"
        solution.insert(0, soup.new_tag("summary", string="Solution"))
    for comment in soup.select("code span.co"):
        for mark, style in _MARKS.items():
            if comment.text.startswith(mark) and comment.parent:
                comment.parent["class"] = style
    for table in soup.select("main table"):
        table.wrap(soup.new_tag("div", attrs={"class": "table-scroll"}))
        for widths in table.select("colgroup"):
            widths.decompose()
    # On a phone, an error or a range goes below its mean.
    for cell in soup.select("main td"):
        if parts := re.fullmatch(r"([−\d.,%]+ )([±(].*)", cell.string or ""):
            cell.string = parts[1]
            cell.append(soup.new_tag("span", attrs={"class": "error"}, string=parts[2]))
    # Whatever scrolls sideways must be reachable from the keyboard.
    for scrolling in soup.select("main pre, .table-scroll"):
        scrolling["tabindex"] = "0"
    for anchor in soup.select("code > span > a[href^='#cb']"):
        anchor.decompose()
    for figure in soup.select("main figure img")[1:]:
        figure["loading"] = "lazy"
    for viewport in soup.select("meta[name=viewport]"):
        viewport["content"] = "width=device-width, initial-scale=1"
    path.write_text(str(soup), "utf-8")


def _add_to_head(soup: BeautifulSoup, page: Page) -> None:
    """The icon, what a link preview shows, and the fonts, fetched early so that no text moves."""
    head, root = soup.select("head")[0], "../" * (len(page.path.parts) - 1)
    address = os.environ.get("SITE_URL", "").rstrip("/")
    description = page.front_matter["subtitle"]
    preview = {
        "og:type": "article",
        "og:site_name": "Data leakage, measured",
        "og:title": page.front_matter["title"],
        "og:description": description,
        "og:image": (f"{address}/" if address else root) + _PREVIEW,
    }
    for old in soup.select("meta[name=description]"):
        old.decompose()
    tags = [("meta", {"property": name, "content": text}) for name, text in preview.items()]
    tags += [
        ("meta", {"name": "description", "content": description}),
        ("meta", {"name": "twitter:card", "content": "summary_large_image"}),
        ("link", {"rel": "icon", "type": "image/svg+xml", "href": f"{root}favicon.svg"}),
    ]
    for font in sorted(ROOT.glob("assets/fonts/*.woff2")):
        source = {"href": f"{root}assets/fonts/{font.name}", "crossorigin": ""}
        tags.append(("link", {"rel": "preload", "as": "font", "type": "font/woff2"} | source))
    for name, attributes in tags:
        head.select("title")[0].insert_after(soup.new_tag(name, attrs=attributes))
