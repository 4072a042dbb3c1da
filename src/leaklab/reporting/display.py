"""An audit's report as HTML for a notebook, and the parts that its page shares."""

from html import escape

import plotnine as p9

from ..plotting.theme import still
from . import layout
from .contents import Contents
from .figures import score_figure


def _item(item: str) -> str:
    prose, _, command = map(escape, item.partition("\n"))
    code = f'<br><code style="white-space:pre-wrap">{command}</code>' * bool(command)
    return f"<li>{prose}{code}</li>"


def table(header: list[str], rows: list[list[str]], words: int) -> str:
    """The first `words` columns hold words, and the rest numbers."""

    def line(tag: str, cells: list[str]) -> str:
        sides = ("left" if at < words else "right" for at in range(len(cells)))
        aligned = zip(sides, cells, strict=True)
        inner = (f'<{tag} style="text-align:{to}">{escape(text)}</{tag}>' for to, text in aligned)
        return f"<tr>{''.join(inner)}</tr>"

    body = "".join(line("td", cells) for cells in rows)
    return f'<table class="table"><thead>{line("th", header)}</thead><tbody>{body}</tbody></table>'


def figure(plot: p9.ggplot, alt: str, caption: str) -> str:
    picture = still(plot, alt, 200)
    return (
        f'<figure style="margin:1em 0">{picture}<figcaption>{escape(caption)}</figcaption></figure>'
    )


def scores(report: Contents) -> str:
    header, rows = layout.score_table(report)
    listed = "; ".join(f"{question}, {score}" for _, question, score, *_ in rows)
    alt = f"{report.metric_name} for each question: {listed}."
    return (
        f"<p>{escape(report.summary)}</p>"
        + table(header, rows, words=2)
        + figure(score_figure(report), alt, layout.key(report))
    )


def lists(report: Contents, heading: str) -> str:
    """`heading` is HTML with a place for the words."""
    return "".join(
        f"{heading.format(name)}<ul>{''.join(map(_item, items))}</ul>"
        for name, items in layout.sections(report).items()
    )


def as_html(report: Contents) -> str:
    # The classes stop Jupyter from reading dollar signs in names as formulas.
    return (
        '<div class="audit tex2jax_ignore mathjax_ignore">'
        f"{scores(report)}{lists(report, '<p><b>{}</b></p>')}</div>"
    )
