"""An audit's figures."""

import textwrap

import numpy as np
import pandas as pd
import plotnine as p9

from ..arrays import Floats
from ..auditing.extrapolation import Extrapolation
from ..plotting import palette
from ..plotting.splits import map_shape, theme_map
from ..plotting.theme import WIDTH, theme_leak, titled
from .contents import Contents


def _label(question: str) -> str:
    # The figure's font has Latin letters only, and Matplotlib reads $...$ as a formula.
    latin = "".join(char if ord(char) < 256 else "?" for char in question)
    return textwrap.fill(latin, 26, max_lines=3).replace("$", r"\$")


def score_figure(report: Contents) -> p9.ggplot:
    scores = pd.DataFrame(report.scores).dropna(subset="score")
    scores[["low", "high"]] = [ends or (np.nan, np.nan) for ends in scores["interval"]]
    scores["place"] = range(0, -len(scores), -1)
    scores["folds"] = scores["scheme"].where(scores["scheme"] == "random", "structured")
    return (
        p9.ggplot(scores, p9.aes(y="place", color="folds"))
        + p9.geom_segment(
            p9.aes(x="low", xend="high", yend="place"), scores.dropna(), size=3, alpha=0.35
        )
        + p9.geom_point(p9.aes(x="score", shape="folds"), size=3.5)
        + p9.geom_point(p9.aes(x="baseline"), shape="x", size=3, color=palette.INK)
        + p9.scale_color_manual({"random": palette.CLAY, "structured": palette.FOREST})
        + p9.scale_shape_manual({"random": "^", "structured": "o"})
        + p9.scale_y_continuous(
            breaks=list(scores["place"]),
            labels=list(map(_label, scores["question"])),
            expand=(0, 0.5),
        )
        + titled(
            "The score for each question",
            "Bars: intervals. Crosses: no skill.",
            x=f"{report.metric_name} (higher is better)",
            y="",
        )
        + theme_leak(1.4 + 0.6 * len(scores))
        + p9.theme(legend_position="none", panel_grid_major_y=p9.element_blank())
    )


def distance_figure(distances: dict[str, Floats]) -> p9.ggplot:
    looks = dict(zip(distances, palette.SCHEMES.values(), strict=True))
    shares = np.linspace(0, 1, 101)
    curves = pd.concat(
        pd.DataFrame({"what": what, "distance": np.quantile(values, shares), "share": 100 * shares})
        for what, values in distances.items()
    ).astype({"what": pd.CategoricalDtype(list(looks))})
    return (
        p9.ggplot(curves, p9.aes("distance", "share", color="what", linetype="what"))
        + p9.geom_path(size=1.2)
        + p9.scale_color_manual({what: look.colour for what, look in looks.items()})
        + p9.scale_linetype_manual({what: look.linetype for what, look in looks.items()})
        + titled(
            "The distances that the folds test, and that the map needs",
            x="Distance to the nearest training site",
            y="Within that distance (%)",
        )
        + theme_leak(3.4)
    )


def extrapolation_figure(outside: Extrapolation) -> p9.ggplot:
    places = pd.DataFrame(outside.xy, columns=["x", "y"])
    places["role"] = np.where(outside.inside, "Inside", "Outside")
    sites = pd.DataFrame(outside.sites[:1000], columns=["x", "y"]).assign(role="Your rows")
    shape = min(map_shape(np.r_[outside.xy, outside.sites]), 1.2)
    size = float(np.clip(150 * (shape / len(places)) ** 0.5, 1, 3))
    return (
        p9.ggplot(places, p9.aes("x", "y", fill="role", shape="role"))
        + p9.geom_point(size=1.2 * size, stroke=0)
        + p9.geom_point(data=sites, size=1.6 if len(sites) < 300 else 0.9, stroke=0)
        + p9.scale_fill_manual(
            {"Inside": palette.SAGE, "Outside": palette.CLAY, "Your rows": palette.INK}
        )
        + p9.scale_shape_manual({"Inside": "s", "Outside": "^", "Your rows": "o"})
        + p9.guides(fill=p9.guide_legend(override_aes={"size": 4}))
        + titled(f"{outside.share_outside:.0%} of the map is outside the area of applicability")
        + p9.labs(x="", y="")
        + theme_leak(0.9 + 0.94 * shape * WIDTH)
        + theme_map(shape)
    )
