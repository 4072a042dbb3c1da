"""The changes to Quarto's HTML that its options cannot make."""

import re
from pathlib import Path

from bs4 import BeautifulSoup

from .pages import Page

# A code comment that starts with one of these marks its line.
_MARKS = {"# <- leak": "line-leak", "# <- repair": "line-repair"}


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
