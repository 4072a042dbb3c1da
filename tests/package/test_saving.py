"""An output replaces only a file that we wrote and nobody has changed, and in one step."""

import dataclasses
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from sklearn.linear_model import Ridge

from leaklab import audit
from leaklab.cli import main
from tests.package.surveys import independent

LINE = ["audit", "in.csv", "--response", "y"]
posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX")


@pytest.fixture(scope="module")
def report():
    return audit(independent(rows=40), "y", model=Ridge())


@pytest.fixture(autouse=True)
def table(own_folders):
    independent(rows=40).to_csv("in.csv", index=False)


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


EDITS = {
    "a column added": lambda text: text.replace("\n", ",checked\n"),
    "one digit changed": lambda text: text.replace("1", "2", 1),
    "a line added": lambda text: text + "my note\n",
}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("kind", ["folds", "predictions", "html"])
def test_our_file_is_replaced_until_somebody_changes_it(kind, edit, report):
    write, path = getattr(report, f"write_{kind}"), Path("out")
    write(path)
    times = path.stat()
    path.write_text(EDITS[edit](path.read_text("utf-8")), "utf-8")
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    before = files()
    with pytest.raises(ValueError, match="out has been changed since"):
        write(path)
    assert files() == before


def test_a_table_with_our_header_is_still_the_users(report, capsys):
    report.folds.assign(notes="typed by hand").to_csv("mine.csv", index=False)
    before = files()
    assert main([*LINE, "--folds", "mine.csv"]) == 2
    printed = capsys.readouterr()
    assert "mine.csv exists" in printed.err and not printed.out and files() == before


@pytest.mark.parametrize("name", ["f.csv", "f.csv.gz", "f.csv.xz", "f.zip"])
def test_a_packed_file_of_ours_is_replaced_too(name, report):
    dataclasses.replace(report, folds=report.folds[:1]).write_folds(name)
    report.write_folds(name)
    with pytest.raises(ValueError, match="was written by --folds"):
        report.write_predictions(name)
    assert pd.read_csv(name).shape == report.folds.shape
    assert sorted(path.name for path in Path().iterdir()) == sorted([name, "in.csv"])


@posix_only
def test_a_link_and_the_files_permissions_stay(report):
    report.write_folds("real.csv")
    Path("real.csv").chmod(0o640)
    Path("link.csv").symlink_to("real.csv")
    report.write_folds("link.csv")
    assert Path("link.csv").is_symlink() and Path("real.csv").stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("name", ["x" * 300, "f.csv.zst", "/proc/f.csv"], ids=range(3))
def test_what_cannot_be_written_is_refused_before_the_audit(name, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "zstandard", None)
    assert main([*LINE, "--folds", name]) == 2
    printed = capsys.readouterr()
    assert name in printed.err and not printed.out


@posix_only
def test_a_full_disk_leaves_the_old_file_and_still_prints_the_report(report):
    report.write_predictions("out.csv")
    before = files()
    limited = "from resource import *; setrlimit(RLIMIT_FSIZE, (500, 500)); import leaklab.__main__"
    command = [sys.executable, "-B", "-c", limited, *LINE, "--predictions", "out.csv"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2 and "Cannot write out.csv" in done.stderr
    assert "Predicting y" in done.stdout
    assert files() == before and len(list(Path().iterdir())) == 2


@posix_only
def test_the_files_are_written_though_nobody_reads_the_report():
    command = [sys.executable, "-m", "leaklab", *LINE, "--folds", "out.csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert not process.stderr.read()
    assert process.returncode == 0 and len(pd.read_csv("out.csv")) == 40
