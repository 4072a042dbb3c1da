import re

from tests.lessons.printed import near


def check(printed):
    assert "'BROOD' sorts the rows into 118 groups" in printed.text
    # Against the groups lesson's long run on the same chicks: 4 SD of a mean of 5 splits.
    assert near(printed.number("a new row in a known BROOD "), 0.62, 0.04)
    by_brood = re.search(r"group +a new BROOD +(\S+)", printed.text)[1]
    assert near(float(by_brood), 0.17, 0.12)
    assert f"118 groups of BROOD whole, in 5 rounds: the mean R² was {by_brood} " in printed.text
    known, new = (
        printed.number(f"linear model, {use}")
        for use in ("a new row in a known BROOD", "a new BROOD")
    )
    assert near(known, new, 0.06)
