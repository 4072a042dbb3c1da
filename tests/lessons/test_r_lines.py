"""The lines of R outside the recipes, read from the pages and run. Skipped without R.

tests/r-packages.txt lists what they need from conda-forge. It lacks themis, blockCV and CAST,
whose lines are not run.
"""

import re
import subprocess
from itertools import cycle

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression

from tools.pages import find_page

X = np.sin(np.arange(1, 181) ** 2).reshape(60, 3) + 10
TABLE = """
X <- matrix(sin((1:180)^2), 60, byrow = TRUE) + 10
y <- 3 * X[, 1] + cos(1:60)
d <- data.frame(X, y)
"""


def spans(text):
    return re.findall(r"`([^`\n]+)`", text)


def line(page, start):
    """The page's one piece of inline code that begins with `start`."""
    [code] = {code for code in spans(find_page(page).text) if code.startswith(start)}
    return code


def glossary_row(holding):
    [row] = [row for row in find_page("glossary").text.splitlines() if holding in row]
    return row


@pytest.fixture
def run_r(tmp_path, needs_r):
    """Run a script, and return the numbers from each of its calls to `show`."""

    def run(script, *packages):
        loads = [f"library({name})" for name in packages]
        show = 'show <- function(x) cat("\\n@", sprintf("%.12g", t(unlist(x))), "\\n")'
        path = tmp_path / "lines.R"
        path.write_text("\n".join([*loads, show, "set.seed(1)", TABLE, script]), "utf-8")
        done = subprocess.run(["Rscript", path], capture_output=True, text=True, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return [np.array(text.split(), float) for text in re.findall(r"(?m)^@(.*)", done.stdout)]

    return run


def test_each_python_phrase_has_the_value_of_its_r(run_r):
    table = find_page("glossary").text.split("## Reading the Python")[1].split("\n## ")[0]
    rows = [row.split("|")[1:3] for row in table.splitlines() if row.startswith("| `")]
    # Two phrases joined by "or" may share one translation.
    pairs = [pair for python, r in rows for pair in zip(spans(python), cycle(spans(r)))]
    # Random numbers differ between the languages, and a statement has no value to compare.
    others = ("rng", "for ", "def ", "scores", "print")
    compared = [pair for pair in pairs if not pair[0].startswith(others)]
    assert len(compared) >= 30
    y, x = 3 * X[:, 0] + np.cos(np.arange(1, 61)), np.arange(30)
    values = {
        "np": np, "X": X, "y": y, "test": y > 30, "slopes": np.arange(1, 4),
        "a": np.array([7, -7]), "b": np.array([2, 3]), "x": x, "xs": x, "f": np.sqrt,
        "new": X[:5] + 1, "model": LinearRegression(),
    }  # fmt: skip
    script = [
        "test <- y > 30; slopes <- 1:3; a <- c(7, -7); b <- 2:3",
        "x <- xs <- 0:29; f <- sqrt; new <- X[1:5, ] + 1",
        *(code for _, r in rows for code in spans(r)),
        *(f"show({r})" for _, r in compared),
    ]
    for (python, _), shown in zip(compared, run_r("\n".join(script)), strict=True):
        np.testing.assert_allclose(shown, np.ravel(eval(python, values)), err_msg=python)


def test_the_steps_for_pca_give_scikit_learns_components(run_r):
    steps = [code for code in spans(glossary_row("`PCA`")) if code.startswith("step_")]
    piped = " |> ".join(step.replace("()", "(all_predictors())") for step in steps)
    [first] = run_r(f"show(bake(prep(recipe(y ~ ., d) |> {piped}), NULL)$PC1)", "recipes")
    np.testing.assert_allclose(abs(first), abs(PCA(1).fit_transform(X)[:, 0]), atol=1e-8)


def test_the_steps_for_gaps_fill_them_inside_a_workflow(run_r):
    several, one = re.findall(r"step_\w+", glossary_row("`IterativeImputer`"))
    script = f"""
    score <- function(step) {{
        steps <- recipe(y ~ ., d) |> step(all_predictors()) |> step_normalize(all_predictors())
        show(sum(is.na(bake(prep(steps), NULL))))
        fits <- fit_resamples(workflow(steps, linear_reg()), vfold_cv(d, v = 5))
        stopifnot(collect_metrics(fits)$n == 5)
    }}
    d$X1[1:10] <- NA
    score({one})
    d$X2[6:15] <- NA
    score({several})
    """
    assert run_r(script, "tidymodels") == [0, 0]


def test_caret_screens_inside_the_folds_by_p_value(run_r):
    script = f"""
    screened <- {line("glossary", "sbf(")}
    show(length(screened$variables))
    show(names(d)[1:3] %in% screened$optVariables)
    show(sapply(d[1:3], function(x) cor.test(x, y)$p.value <= 0.05))
    """
    folds, kept, significant = run_r(script, "caret", "gam")
    assert folds > 1
    assert kept.any() and kept.tolist() == significant.tolist()


def test_sliding_folds_train_on_all_earlier_years(run_r):
    script = f"""
    d$date <- seq(as.Date("2001-01-15"), by = "month", length.out = 60)
    for (split in {line("time", "sliding_period")}$splits)
        show(c(range(split$in_id), range(split$out_id)))
    """
    folds = [fold.tolist() for fold in run_r(script, "rsample")]
    assert folds == [[1, end, end + 1, end + 12] for end in (12, 24, 36, 48)]


def test_only_the_traditional_r2_can_be_negative(run_r):
    script = f"""
    d$guess <- -y
    show({line("glossary", "yardstick::").strip("()")}(d, y, guess)$.estimate)
    show({line("glossary", "rsq(").strip("()")}(d, y, guess)$.estimate)
    """
    traditional, squared = run_r(script, "yardstick")
    assert traditional < 0 < squared


def test_both_imputers_put_the_response_into_the_gaps(run_r):
    script = f"""
    x <- rnorm(400)
    d <- data.frame(x = replace(x, 1:150, NA), other = rnorm(400), y = x + rnorm(400, 0, 0.3))
    show(cor(complete({line("preprocessing", "mice(")})$x[1:150], d$y[1:150]))
    show(cor({line("preprocessing", "missForest(")}$ximp$x[1:150], d$y[1:150]))
    """
    assert min(run_r(script, "mice", "missForest")) > 0.8


def test_the_names_that_the_lessons_mention_do_what_they_say(run_r):
    script = f"""
    d$site <- rep(1:12, 5)
    show(nrow(ranef(lmer(y ~ X1 + {line("groups", "(1 |")}, d))$site))
    show(which.max(abs({line("screening", "cor(")})))
    full <- lm(y ~ X1 + X2 + X3, d, na.action = na.fail)
    show("X1" %in% names(coef({line("tuning", "step")}(full))))
    show(nrow({line("tuning", "dredge")}(full)))
    """
    assert run_r(script, "lme4", "MuMIn") == [12, 1, 1, 8]


def test_the_recipe_for_r2_counts_only_the_tested_rows(run_r):
    [lines] = re.findall(r"(?s)tested <- .*?# R²", find_page("your-data").text)
    *steps, score = lines.splitlines()
    start = "chicks <- data.frame(log_ticks = c(100, 1, 2, 3)); predicted <- c(NA, 1, 2, 4)"
    assert run_r("\n".join([start, *steps, f"show({score}", ")"])) == [0.5]


def test_cutting_the_tree_gives_whole_clades_by_name(run_r):
    [cut] = re.findall(r"(?s)```r\n(library\(ape\).*?)```", find_page("relatives").text)
    script = f"""
    {cut}
    show(sapply(split(names(clade), clade), is.monophyletic, phy = tree))
    same <- outer(clade, clade, "==")
    show(c(max(as.matrix(age)[same]), min(as.matrix(age)[!same])))
    d <- data.frame(species = factor(c(rev(tree$tip.label), "Parus major", "Parus_major")))
    {line("relatives", "d$clade")}
    show(c(head(d$clade, -2) == rev(clade), is.na(tail(d$clade, 2))))
    show(tail({line("relatives", "sub(")}, 2) == "Parus")
    """
    whole, (within, between), matched, genus = run_r(script)
    assert len(whole) > 10 and whole.all()
    assert within < 20.001 and between > 19.999
    assert matched.all() and genus.all()


def test_a_gls_fit_with_a_tree_predicts_from_its_line_alone(run_r):
    script = """
    tree <- rcoal(60)
    d$species <- tree$tip.label
    fitted <- gls(y ~ X1, d, corBrownian(1, tree, form = ~species))
    show(predict(fitted, d) - cbind(1, d$X1) %*% coef(fitted))
    """
    [beyond_the_line] = run_r(script, "ape", "nlme")
    np.testing.assert_allclose(beyond_the_line, np.zeros(60), atol=1e-8)
