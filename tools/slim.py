"""Make the built site lighter to load."""

import logging
import re
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont
from PIL import Image

_ICON_RULE = re.compile(r'\.(bi-[\w-]+)::before \{ content: "\\([0-9a-f]+)"; \}\n?')


def slim(site: Path) -> None:
    for path in site.glob("**/figure-html/*.png"):
        with Image.open(path) as image:
            # Flat colours and smoothed edges fit easily in a palette.
            image.convert("RGB").quantize(256).save(path)
    _keep_only_used_icons(site)


def _keep_only_used_icons(site: Path) -> None:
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
