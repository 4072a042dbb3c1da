"""The changes to a rendered page that neither an option nor a filter can make."""

import logging
import re
from pathlib import Path

from bs4 import BeautifulSoup
from fontTools import subset
from fontTools.ttLib import TTFont
from PIL import Image

from .lesson_page import finish_lesson
from .pages import WHEEL, WHEEL_MARK, wheel_address

_ICON_RULE = re.compile(r'\.(bi-[\w-]+)::before \{ content: "\\([0-9a-f]+)"; \}\n?')
# A code comment that starts with one of these marks its line.
_MARKS = {f"# <- {mark}": f"line-{mark}" for mark in ("leak", "repair", "change")}


def _name_the_wheel(soup: BeautifulSoup, link: str) -> None:
    """assets/page.js turns `link` into the full address, wherever the site is served from."""
    for text in soup.find_all(string=re.compile(WHEEL_MARK)):
        before, _, after = str(text).partition(WHEEL_MARK)
        wheel = soup.new_tag("span", attrs={"data-wheel": link}, string=wheel_address())
        text.replace_with(before, wheel, after)


def finish_page(path: Path) -> None:
    soup = BeautifulSoup(path.read_text("utf-8"), "html.parser")
    if path.parent.name == "tutorials":
        finish_lesson(soup, path.stem)
    _name_the_wheel(soup, f"../{WHEEL}" if path.parent.name == "tutorials" else WHEEL)
    skip = {"href": "#quarto-document-content", "class": "skip-link visually-hidden-focusable"}
    soup.select("body")[0].insert(0, soup.new_tag("a", attrs=skip, string="Skip to the text"))
    soup.select("main")[0]["tabindex"] = "-1"
    # Quarto takes any HTML from a cell for a widget, and asks another host for its libraries.
    for script in soup.select("head script"):
        if re.search(r"npm/(requirejs|jquery)@|define\('jquery'", str(script)):
            script.decompose()
    for comment in soup.select("code span.co"):
        for mark, style in _MARKS.items():
            if comment.text.startswith(mark) and comment.parent:
                comment.parent["class"] = style
    # A line that wraps on a phone hangs below its own start.
    for line in soup.select("main code.sourceCode > span"):
        if indent := len(line.text) - len(line.text.lstrip(" ")):
            line["style"] = f"--indent:{indent}ch"
    for table in soup.select("main table"):
        table.wrap(soup.new_tag("div", attrs={"class": "table-scroll"}))
    # On a phone, an error or a range goes below its mean.
    for cell in soup.select("main td"):
        if parts := re.fullmatch(r"([−\d.,%]+ )([±(].*)", cell.string or ""):
            unit = "%" * (parts[2].endswith("%") and "%" not in parts[1])
            cell.string = f"{parts[1].strip()}{unit} "
            cell.append(soup.new_tag("span", attrs={"class": "error"}, string=parts[2]))
    # Whatever scrolls sideways must be reachable from the keyboard.
    for scrolling in soup.select("main pre, .table-scroll"):
        scrolling["tabindex"] = "0"
    for anchor in soup.select("code > span > a[href^='#cb']"):
        anchor.decompose()
    for figure in soup.select("main figure img")[1:]:
        figure["loading"] = "lazy"
    path.write_text(str(soup), "utf-8")


def shrink_figures(page: Path) -> None:
    for path in page.parent.glob(f"{page.stem}_files/figure-html/*.png"):
        with Image.open(path) as image:
            # Flat colours and smoothed edges fit easily in a palette.
            image.convert("RGB").quantize(256).save(path)


def trim_icons(site: Path) -> None:
    """Quarto ships 2,000 icons, of which the site shows a handful."""
    sources = [*site.glob("**/*.html"), *site.glob("site_libs/quarto-*/*.js")]
    used = {name for path in sources for name in re.findall(r"bi-[\w-]+", path.read_text("utf-8"))}
    sheet = site / "site_libs/bootstrap/bootstrap-icons.css"
    rules = _ICON_RULE.sub(lambda rule: rule[0] * (rule[1] in used), sheet.read_text("utf-8"))
    sheet.write_text(rules, "utf-8")
    # fontTools remarks on harmless padding in this font.
    logging.getLogger("fontTools").setLevel(logging.ERROR)
    font, subsetter = TTFont(sheet.with_suffix(".woff")), subset.Subsetter()
    subsetter.populate(unicodes=[int(code, 16) for _, code in _ICON_RULE.findall(rules)])
    subsetter.subset(font)
    font.save(sheet.with_suffix(".woff"))
