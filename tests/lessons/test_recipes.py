"""The lessons' recipes, on data that they were not written for."""

import re
import sys

import numpy as np
import pandas as pd
import pytest

from tests.lessons.printed import NUMBER, near, to_float
from tests.lessons.recipes import run_alone, run_r
from tests.lessons.test_loops import swapped
from tools.pages import find_page


def run(language, lesson, *swaps, then="", recipe="recipe"):
    """The numbers that one of the lesson's recipes prints, by label, after the swaps."""
    text = find_page(lesson).text.split(f"{{.recipe #{recipe}}}")[1]
    _, python, install, r = re.findall(r"(?ms)^```\S+\n(.*?)\n```", text)[:4]
    code = swapped(python if language == "Python" else r, swaps)
    code += "\n" + then
    if language == "Python":
        printed = run_alone(sys.executable, "recipe.py", code)
    else:
        printed = run_r(install, code)
    return {label: to_float(x) for label, x in re.findall(rf"(?m)^(.+): ({NUMBER})", printed)}


@pytest.fixture(params=["Python", "R"])
def language(request):
    if request.param == "R":
        request.getfixturevalue("needs_r")
    return request.param


@pytest.fixture
def clustered(tmp_path):
    """Ten tight clusters on the space recipe's map."""
    rng = np.random.default_rng(0)
    centres = rng.uniform([178, -28], [187, -15], (10, 2))
    sites = pd.DataFrame(rng.normal(centres.repeat(20, axis=0), 0.05), columns=["long", "lat"])
    sites.assign(depth=600 * (sites.index < 10)).to_csv(path := tmp_path / "sites.csv")
    return repr(path.as_posix())


def test_the_species_recipe_copes_with_folds_of_one_class(language):
    """The species lives at only one of the 225 sites."""
    swap = {
        "Python": ("sites.wetness + luck > 0.5", "sites.east + sites.north == 0"),
        "R": ("wetness + sin(east * north) > 0.5", "east + north == 0"),
    }
    printed = run(language, "species", swap[language])
    # The fold with the presence trains on none, and so misses it.
    assert printed["Folds with an AUC"] == 1 and printed["Mean AUC"] == 0.5
    assert 0.004 <= printed["Brier score"] < 0.02


@pytest.mark.parametrize("only", [0, 1])
def test_the_background_recipe_copes_with_a_fold_of_one_class(language, only):
    note = "# A fold with one class"
    level = {"Python": f"y = np.where(fold == 1, {only}, y)", "R": f"y[fold == 1] <- {only}"}
    swap = (note, f"{level[language]}\n{note}")
    printed = run(language, "species", swap, recipe="recipe-background")
    assert printed["Folds with an AUC"] == 2 and printed["Mean AUC"] > 0.6


def test_the_space_recipe_in_r_tests_at_the_maps_distances(needs_r, clustered):
    then = """
    apart <- as.matrix(dist(km(sites)))
    apart[outer(sites$fold, sites$fold, "==")] <- Inf
    wanted <- FNN::knnx.dist(km(sites), km(cells), k = 1)
    cat("ratio:", mean(apply(apart, 1, min)) / mean(wanted))
    """
    sites = ("sites <- quakes", f"sites <- read.csv({clustered})")
    beside_sites = ("km <- ", "cells <- mutate(sites, lat = lat + 0.02)\nkm <- ")
    for swaps in ([sites], [sites, beside_sites]):
        assert 0.5 < run("R", "space", *swaps, then=then)["ratio"] < 2


def test_the_r_recipes_all_match_folds_in_the_same_way():
    text = find_page("space").text + find_page("species").text
    copies = re.findall(r"(?ms)^matched_folds <- .*?^}", text)
    # A target group gets three folds, and any other design five.
    copies = [re.sub(r"\b3\b", "5", copy) for copy in copies]
    assert len(copies) == 3 and len(set(copies)) == 1


def test_no_forecast_sees_a_count_from_inside_its_horizon(language):
    """Raising the count of 1920 moves no forecast before that for 1922."""
    raised, then = {
        "Python": (
            ("horizon = 2", "counts['y'] += counts['year'] == 1920\nhorizon = 2"),
            'for row in tested.itertuples(): print(f"{row.year}: {row.model}")',
        ),
        "R": (
            ("horizon <- 2", "counts$y <- counts$y + (counts$year == 1920)\nhorizon <- 2"),
            'cat(sprintf("%d: %f\\n", series$year[tested$.row], tested$.pred), sep = "")',
        ),
    }[language]
    before, after = run(language, "time", then=then), run(language, "time", raised, then=then)
    moved = [y for y in range(1905, 1935) if not near(before[str(y)], after[str(y)], 1e-9)]
    assert moved == list(range(1922, 1935))


def test_a_second_site_gets_its_own_lags(language):
    """A site with twice the logs misses by twice as much, if its latest count is its own."""
    second = {
        "Python": (
            "horizon = 2",
            "counts = pd.concat([counts, counts.assign(site='B', y=2 * counts.y)])\nhorizon = 2",
        ),
        "R": (
            "horizon <- 2",
            'counts <- bind_rows(counts, mutate(counts, site = "B", y = 2 * y))\nhorizon <- 2',
        ),
    }[language]
    printed = run(language, "time", second)
    assert near(printed["RMSE of the latest count"], 0.588 * (5 / 2) ** 0.5, 0.002)


def test_the_crossed_folds_in_r_share_no_site_and_go_forward(needs_r):
    then = """
    cat("fair folds:", sum(map_lgl(splits, function(s)
      !any(analysis(s)$site %in% assessment(s)$site) &&
        max(analysis(s)$year) < min(assessment(s)$year))))
    """
    assert run("R", "ranking", then=then)["fair folds"] == 10


def test_the_background_recipe_leaves_a_coordinate_called_y_alone(language):
    note = "# If the search was even"
    copy, use = {
        "Python": (
            "cells, visited, records = (d.assign(y=d.north) for d in (cells, visited, records))",
            ('["east", "north"]', '["east", "y"]'),
        ),
        "R": (
            "cells$y <- cells$north; visited$y <- visited$north; records$y <- records$north",
            ("d$north", "d$y"),
        ),
    }[language]
    then = {
        "Python": "print('folds:', fold @ np.arange(len(fold)))",
        "R": "cat('folds:', sum(fold * seq_along(fold)))",
    }[language]
    usual, renamed = (
        run(language, "species", *swaps, then=then, recipe="recipe-background")
        for swaps in ([], [use, (note, f"{copy}\n{note}")])
    )
    assert renamed == usual


def test_the_threshold_recipe_drops_rows_with_gaps(language):
    """Of the 403 chicks, ten lose their count and ten their brood."""
    gaps, then = {
        "Python": (
            (
                'data("lme4", "grouseticks")',
                'data("lme4", "grouseticks").assign('
                "TICKS=lambda d: d.TICKS.shift(10), BROOD=lambda d: d.BROOD.shift(-10))",
            ),
            "print('rows:', len(y))",
        ),
        "R": (
            (
                "lme4::grouseticks",
                "within(lme4::grouseticks, {TICKS[1:10] <- NA; BROOD[11:20] <- NA})",
            ),
            "cat('rows:', length(y))",
        ),
    }[language]
    assert run(language, "thresholds", gaps, then=then)["rows"] == 383


def test_no_site_is_split_at_the_end_of_a_gradient(language):
    """The gradient now varies within each location."""
    varied, then = {
        "Python": (
            (
                'data("lme4", "grouseticks")',
                'data("lme4", "grouseticks").eval("HEIGHT = HEIGHT + 20 * (INDEX % 3)")',
            ),
            "print('split:', sum(site[t].isin(site[~t]).sum() for t in ends.values()))",
        ),
        "R": (
            ("y = log1p(TICKS)", "y = log1p(TICKS), HEIGHT = HEIGHT + 20 * (row_number() %% 3)"),
            "at <- chicks$LOCATION\n"
            "cat('split:', sum(sapply(ends, function(t) sum(at[t] %in% at[!t]))))",
        ),
    }[language]
    assert run(language, "transfer", varied, then=then)["split"] == 0


def test_an_error_in_small_units_is_not_rounded_away(language):
    kilograms = {
        "Python": ("known[response]", "known[response] / 1000"),
        "R": ("# Use the folds", "known[[response]] <- known[[response]] / 1000\n# Use the folds"),
    }[language]
    printed = run(language, "transfer", kilograms, recipe="recipe-applicability")
    assert printed["Validated RMSE"] == 0.334


def test_a_difference_in_small_units_is_not_rounded_away(language):
    tenths = {
        "Python": ("y = np.log1p", "y = 0.1 * np.log1p"),
        "R": ("<- log1p", "<- 0.1 * log1p"),
    }[language]
    printed = run(language, "uncertainty", tenths, (", lower: ", "\\nlower: "))
    assert 0.001 < printed["Difference in MSE"] < 0.009


def test_the_threshold_recipe_takes_five_folds_of_a_map_as_its_groups(language):
    five = {
        "Python": ('chicks["BROOD"].to_numpy()', 'chicks["BROOD"].to_numpy() % 5'),
        "R": ("group = chicks$BROOD", "group = as.integer(chicks$BROOD) %% 5"),
    }[language]
    printed = run(language, "thresholds", five)
    assert printed["cost per 100"] < printed["cost with no model"]


def test_an_end_of_a_gradient_may_be_a_tie(language):
    """The lower third of the locations all lie at one altitude."""
    tied = {
        "Python": ('.transform("mean")', '.transform("mean").clip(lower=450)'),
        "R": (
            "ave(chicks$HEIGHT, chicks$LOCATION)",
            "pmax(ave(chicks$HEIGHT, chicks$LOCATION), 450)",
        ),
    }[language]
    assert 0.5 < run(language, "transfer", tied)["RMSE at the low end"] < 2


def test_a_species_with_no_clade_stops_the_r_recipe(needs_r):
    with pytest.raises(AssertionError, match="anyNA"):
        run("R", "relatives", ("clade = order", "clade = replace(order, 1:5, NA)"))


def test_the_background_recipe_deals_random_folds_after_an_even_search(language):
    """The species keeps to one corner, so matched folds would hold out whole parts of it."""
    note = "# If the search was even"
    even, rows, then = {
        "Python": (
            ('search="target-group"', 'search="even"'),
            "visited = cells.sample(1000, random_state=0)\n"
            "records = cells.query('east < 15 and north < 15').sample(100, random_state=1)",
            "print('spread:', np.ptp(np.bincount(fold[y == 1])))\n"
            "print('folds:', len(set(fold[(y == 1) & (rows.east < 5) & (rows.north < 8)])))",
        ),
        "R": (
            ("even <- FALSE", "even <- TRUE"),
            "visited <- slice_sample(cells, n = 1000)\n"
            "records <- slice_sample(filter(cells, east < 15, north < 15), n = 100)",
            "cat('spread:', diff(range(table(fold[y == 1]))), '\\n')\n"
            "cat('folds:', n_distinct(fold[y == 1 & rows$east < 5 & rows$north < 8]))",
        ),
    }[language]
    swaps = even, (note, f"{rows}\n{note}")
    printed = run(language, "species", *swaps, then=then, recipe="recipe-background")
    assert printed["Folds with an AUC"] == 5 and printed["spread"] == 0 and printed["folds"] >= 4
