"""Run a recipe as a reader would: alone, in an empty folder."""

import re
import subprocess
import tempfile
from pathlib import Path

from tests.lessons.printed import NUMBER, to_float

# Leaves R only what the install line would bring. Checking afterwards what was loaded would not
# do, since a package may load another just because it is there, as tune does mirai.
ONLY_INSTALLED = """
local({{
  have <- utils::installed.packages()
  have <- have[!duplicated(rownames(have)), ]
  asked <- c({packages})
  brought <- c(asked, unlist(tools::package_dependencies(asked, have, recursive = TRUE)))
  kept <- rownames(have) %in% brought | have[, "Priority"] %in% c("base", "recommended")
  dir.create(own <- tempfile())
  stopifnot(file.symlink(file.path(have[kept, "LibPath"], rownames(have)[kept]), own))
  # .libPaths() always adds the main library, where conda puts every package.
  assign(".lib.loc", own, envir = environment(.libPaths))
}})
options(warn = 1)
"""


def run_alone(program, name, code, profile=""):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_text(code, "utf-8")
        if profile:
            Path(folder, ".Rprofile").write_text(profile, "utf-8")
        done = subprocess.run([program, name], cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    assert not re.search(r"Warning|warning|Error|error:", done.stderr), done.stderr
    return done.stdout


def run_r(install, code):
    packages = ", ".join(re.findall(r'"[\w.]+"', install))
    return run_alone("Rscript", "recipe.R", code, ONLY_INSTALLED.format(packages=packages))


def check_printed(text, ranges):
    assert ranges
    for label, (low, high) in ranges.items():
        found = re.search(rf"{re.escape(label)}: +({NUMBER})", text)
        assert found, f"no {label!r} in:\n{text}"
        assert low <= to_float(found[1]) <= high, text
