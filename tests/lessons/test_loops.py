"""The plain loops and the exercises, run as the page runs them, but in this Python."""

import ast
import contextlib
import io

import pytest

from leaklab.course.live import run
from tests.lessons.printed import claims_of
from tools.pages import find_page, lessons

# These gather or apply what the others teach, and have no simulation of their own to show.
WITHOUT_LOOP = {"ranking", "find-the-leak", "your-data"}
LESSONS = [page.name for page in lessons() if page.name not in WITHOUT_LOOP]


def swapped(code, swaps):
    for old, new in swaps:
        assert old in code, f"the code has no {old!r}"
        code = code.replace(old, new)
    return code


def imports(code):
    nodes = list(ast.walk(ast.parse(code)))
    plain = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    return {*plain, *(node.module for node in nodes if isinstance(node, ast.ImportFrom))}


@pytest.mark.parametrize("lesson", LESSONS)
def test_the_loop_is_short_and_plain(lesson):
    [code] = find_page(lesson).code_in("live")
    assert len(code.splitlines()) <= 30
    assert max(map(len, code.splitlines())) <= 70
    assert imports(code) == {"numpy"}
    assert code.count("# <- ") == 1
    names = {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}
    assert {"train", "test", "print"} <= names


@pytest.mark.parametrize("lesson", LESSONS)
def test_the_loop_agrees_with_the_simulation(lesson):
    page = find_page(lesson)

    def loop(*swaps):
        names = {}
        with contextlib.redirect_stdout(io.StringIO()):
            exec(swapped(page.code_in("live")[0], swaps), names)
        return names

    claims_of(lesson).check_loop(loop, page.definitions())


@pytest.mark.parametrize("lesson", LESSONS)
def test_checks_pass_right_answers_and_give_wrong_ones_a_hint(lesson):
    exercises, attempts = find_page(lesson).exercises, claims_of(lesson).ATTEMPTS
    assert 2 <= len(exercises) <= 3
    in_page = {number: e for number, e in enumerate(exercises, 1) if e.in_page}
    assert in_page and set(in_page) == set(attempts)
    for number, exercise in in_page.items():
        right, wrong = (
            [swapped(exercise.starter, swaps) for swaps in attempts[number][kind]]
            for kind in ("right", "wrong")
        )
        assert right and wrong
        assert imports(exercise.starter) | imports(exercise.solution) == {"numpy"}
        for code in [exercise.solution, *right]:
            printed = []
            verdict = run(code, exercise.check, printed.append)
            assert verdict["state"] == "right", f"exercise {number}: {verdict}\n{code}"
            assert "Warning" not in "".join(printed)
        for code in [exercise.starter, *wrong]:
            verdict = run(code, exercise.check, len)
            assert verdict["state"] == "wrong", f"exercise {number}: {verdict}\n{code}"
            # The author's own hint, and not the fallback for a result that cannot be read.
            assert len(verdict["message"]) > 30 and "type or shape" not in verdict["message"]
