import pytest

from leaklab.course.live import MOST_OUTPUT, run

CHECK = 'with checked():\n    assert score < 1, "Too high."'


def outcome(code, check=""):
    printed = []
    result = run(code, check, printed.append)
    return result["state"], result["message"], "".join(printed)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("x = 1\nif x\n    x", "Line 2: if x\nSyntaxError: expected ':'"),
        ("for x in [1]:\nprint(x)", "Line 2: print(x)\nIndentationError: expected an indented"),
        ("def f():\n    return 1 / 0\nf()", "Line 3: f()\nLine 2: return 1 / 0\nZeroDivisionError"),
        ("import numpy\nnumpy.linalg.inv([[0]])", "Line 2: numpy.linalg.inv([[0]])\nnumpy.linalg"),
        ("def f():\n    f()\nf()", "Line 3: f()\nLine 2: f()\nRecursionError"),
        ("input()", "Line 1: input()\nRuntimeError: input() does not work in the page."),
        ("x = 1\nreturn x", "Line 2: return x\nSyntaxError: 'return' outside function"),
    ],
)
def test_an_error_names_the_readers_lines_and_no_others(code, message):
    state, said, _ = outcome(code)
    assert state == "error" and said.startswith(message) and "File" not in said


def test_a_warning_names_its_line_on_every_run():
    for _ in range(2):
        printed = outcome("import numpy as np\nnp.mean([])")[2]
        assert printed.startswith("Warning on line 2: Mean of empty slice")


def test_a_run_remembers_nothing_of_the_last():
    assert outcome("score = 0\nscore", CHECK) == ("right", "Right.", "0\n")
    assert (
        outcome("", CHECK)[1] == "Not yet. The check reads a variable called score: keep that name."
    )


def test_a_wrong_or_unreadable_result_gets_a_hint():
    assert outcome("score = 2", CHECK)[:2] == ("wrong", "Not yet. Too high.")
    assert "type or shape" in outcome("score = None", CHECK)[1]
    assert outcome("print('Right.'); score = 2; checked = print = None", CHECK)[0] == "wrong"


def test_output_and_messages_are_capped():
    _, said, printed = outcome("print('x' * 10**7)\nraise ValueError('y' * 10**7)")
    assert printed.count("x") == MOST_OUTPUT and "Only the first" in printed
    assert len(said) < MOST_OUTPUT
