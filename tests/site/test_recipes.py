"""Every recipe and example, as its copy button gives it, in an empty folder."""

import re
import shlex

import pytest
from playwright.sync_api import expect

from tests.lessons import environments
from tests.lessons.printed import claims_of
from tests.lessons.recipes import check_printed, run_alone, run_r
from tools.pages import WHEEL_MARK, find_page, lessons

_RECIPE = re.compile(r"(?ms)^::: \{\.recipe #([\w-]+)\}.*?^```sh\n(.*?)\n```")
RECIPES = [(page.name, *found) for page in lessons() for found in _RECIPE.findall(page.text)]
INSTALL_LINES = sorted({install for _, _, install in RECIPES})
pytestmark = pytest.mark.clipboard


def copied(part):
    """What each copy button in that part of the page puts on the clipboard."""
    part.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    texts = []
    for button in part.locator(".code-copy-button:visible").all():
        button.click()
        texts.append(part.page.evaluate("navigator.clipboard.readText()"))
    return texts


def copy_recipe(tab, address, lesson, name, language):
    tab.goto(f"{address}tutorials/{lesson}.html#{name}")
    recipe = tab.locator(f".recipe#{name}")
    recipe.get_by_role("tab", name=language, exact=True).click()
    return copied(recipe)


def clean_python(folder, install):
    assert install.startswith("pip install ")
    return environments.create(folder, *shlex.split(install)[2:])


@pytest.mark.parametrize("line", INSTALL_LINES)
def test_python_runs_after_its_install_line_alone(line, package_index, tab, address, tmp_path):
    python = None
    for lesson, name in [(lesson, name) for lesson, name, install in RECIPES if install == line]:
        install, code = copy_recipe(tab, address, lesson, name, "Python")
        python = python or clean_python(tmp_path, install)
        printed = run_alone(python, "recipe.py", code)
        check_printed(printed, claims_of(lesson).RECIPES[name])
        shown = tab.locator(f".recipe#{name} .cell-output pre").first.text_content()
        assert re.sub(r"[-−]?[\d.]+", "", printed.strip()) == re.sub(r"[-−]?[\d.]+", "", shown)


@pytest.mark.parametrize(("lesson", "name"), [recipe[:2] for recipe in RECIPES])
def test_r_runs_after_its_install_line_alone(lesson, name, needs_r, tab, address):
    install, code = copy_recipe(tab, address, lesson, name, "R")
    assert install.startswith("install.packages(")
    check_printed(run_r(install, code), claims_of(lesson).RECIPES[name])


@pytest.mark.parametrize("code", ["library(ranger)", "ranger::ranger"])
def test_r_cannot_load_what_the_install_line_lacks(code, needs_r):
    with pytest.raises(AssertionError, match=r"no package called .ranger"):
        run_r('install.packages("FNN")', code)


def test_the_references_examples_run_after_its_install_line(package_index, tab, address, tmp_path):
    tab.goto(f"{address}reference.html")
    [steps] = copied(tab.locator("#install"))
    python = clean_python(tmp_path, next(s for s in steps.splitlines() if s.startswith("pip ")))
    examples = tab.locator(".example").all()
    assert len(examples) >= 6 and ">>>" not in tab.locator("main").text_content()
    for example in examples:
        code, printed = copied(example)
        assert run_alone(python, "example.py", code).strip() == printed.strip()


def test_recipes_use_no_helper_of_the_course():
    to_take_home = {"DistanceMatchedFolds", "ForwardFolds", "SpatialBlocks", "probe"}
    to_take_home |= {"applicability", "fold_distances"}
    for page in lessons():
        assert page.text.count(".recipe") == len(_RECIPE.findall(page.text))
        assert page.code_in("recipe") or not page.code_in("live")
        for code in page.code_in("recipe"):
            for names in re.findall(r"from leaklab\S* import (.*)", code):
                assert set(names.split(", ")) <= to_take_home and WHEEL_MARK in page.text


def test_the_choice_of_language_holds_on_the_next_page(tab, address):
    copy_recipe(tab, address, "groups", "recipe", "R")
    tab.goto(f"{address}tutorials/noise.html")
    expect(tab.locator("#recipe .tab-pane.active")).to_contain_text("install.packages")


def test_each_use_in_the_guide_links_to_a_recipe():
    guide = find_page("ranking").text.split("## Where will you predict?")[1].split("\n#")[0]
    rows = [line for line in guide.splitlines() if line.startswith("| ")][1:]
    assert len(rows) >= 9 and any("clustered" in row for row in rows)
    for row in rows:
        lesson, name = re.search(r"\((?:([\w-]+)\.qmd)?#(recipe[\w-]*)\)", row).groups()
        assert (lesson or "ranking", name) in [recipe[:2] for recipe in RECIPES]
