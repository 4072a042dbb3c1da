import ast
import doctest
import inspect
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

import leaklab
from leaklab.reporting.sentences import TEMPLATES

PACKAGE = Path(leaklab.__path__[0])


@pytest.mark.parametrize("name", leaklab.__all__)
def test_each_public_name_loads_and_is_described(name):
    assert inspect.getdoc(getattr(leaklab, name))


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "leaklab", "audit", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = set(re.findall(r"\| +(\w+)", done.stderr))
    assert "--response" in done.stdout and "argparse" in loaded
    assert not loaded & {"numpy", "pandas", "sklearn"}


def test_every_library_that_the_package_imports_is_declared():
    project = tomllib.loads((PACKAGE.parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
    declared = {line.partition(">")[0] for line in project["dependencies"]}
    imported = set()
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    sources = packages_distributions()
    used = {
        sources[name][0].lower().replace("_", "-") for name in imported - sys.stdlib_module_names
    }
    assert used == declared


@pytest.mark.parametrize(
    "name", [name for name in leaklab.__all__ if ">>>" in getattr(leaklab, name).__doc__]
)
def test_docstring_example_runs(name):
    item = getattr(leaklab, name)
    example = doctest.DocTestParser().get_doctest(item.__doc__, {}, name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted and not failed


def test_every_kind_of_note_has_a_sentence_and_every_sentence_a_use():
    code = "".join(path.read_text("utf-8") for path in PACKAGE.rglob("*.py"))
    assert set(re.findall(r'Note\(\s*"(\w+)"', code)) <= set(TEMPLATES)
    composed = re.compile(r"\w+_(leak|repair|method)|(a|alone)_\w+")
    assert all(f'"{kind}"' in code or composed.fullmatch(kind) for kind in TEMPLATES)


def test_the_version_is_the_one_to_cite():
    cited = (PACKAGE.parents[1] / "CITATION.cff").read_text("utf-8")
    assert f"\nversion: {leaklab.__version__}\n" in cited
