"""The probe leaves the user's files as they were."""

import glob
import os
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from joblib import Parallel, delayed
from sklearn.linear_model import Ridge

from leaklab import ProbeError, probe
from leaklab.probing import command, folder_copy
from leaklab.probing.confinement import can_confine
from leaklab.reporting.probes import probe_of
from leaklab.study.roles import Roles
from tests.package.analyses import linear, plots
from tests.package.test_probe_command import SCRIPT

pytestmark = pytest.mark.skipif(os.name == "nt", reason="makes symbolic links")
TABLE = plots()
FALSE = "rows != list(csv.DictReader(open('plots.csv')))"


@pytest.fixture(autouse=True)
def project(own_folders, tmp_path, monkeypatch):
    """The working folder, beside two others, with links, an environment and a large file."""
    for folder in ("work/results", "work/.venv/lib", "work/rasters", "data", "elsewhere"):
        (tmp_path / folder).mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "work")
    TABLE.to_csv("plots.csv", index=False)
    for name in ("results/table1.csv", ".venv/pyvenv.cfg", "../data/a.txt", "../elsewhere/b.txt"):
        Path(name).write_text("mine")
    Path("rasters/large.tif").write_text("mine" * 10_000)
    monkeypatch.setattr(folder_copy, "USUAL_BYTES", 30_000)
    Path("linked.txt").symlink_to(tmp_path / "elsewhere/b.txt")
    Path("linked").symlink_to(tmp_path / "elsewhere")
    Path("loop").symlink_to(tmp_path)
    Path("dangling").symlink_to(tmp_path / "elsewhere/new.txt")
    Path("hard.txt").hardlink_to(tmp_path / "data/a.txt")
    return tmp_path


@pytest.fixture
def confined(tmp_path_factory):
    if not can_confine(tmp_path_factory.mktemp("trial")):
        pytest.skip("this system cannot confine a program")


@pytest.fixture
def unconfined(monkeypatch):
    """As on Windows."""
    monkeypatch.setattr(command, "can_confine", lambda folder: False)


@pytest.fixture(params=["confined", "unconfined", "function"])
def run(request):
    """Probes an analysis that also runs these lines, and gives the verdict."""
    if request.param == "function":
        return as_function
    request.getfixturevalue(request.param)
    return as_script


def files(folder):
    paths = (Path(root, name) for root, *names in os.walk(folder) for name in names[0] + names[1])
    return {p: p.is_file() and p.read_bytes() for p in paths if p.name != "script.py"}


def as_script(lines, script="script.py", writable=()):
    Path("script.py").write_text(f"import os\n{SCRIPT.replace('WHO', 'at')}y = rows\n{lines}")
    parts = [sys.executable, "-S", str(script), "{table}", "{predictions}"]
    return probe_of(command.probe_command(parts, Roles("plots.csv", "y"), None, 2, writable))


def as_function(lines, **options):
    body = "".join(f"    {line}\n" for line in lines.splitlines())
    names = {"os": os, "pl": pl, "subprocess": subprocess, "glob": glob, "tempfile": tempfile}
    exec(f"def analysis(table):\n    y = list(table['y'])\n{body}    return table['y']", names)
    return probe(names["analysis"], TABLE, "y", progress=False, **options)


@pytest.mark.parametrize(
    "path",
    [
        "results/table1.csv",
        "linked.txt",
        "linked/b.txt",
        "hard.txt",
        "rasters/large.tif",
        "../data/a.txt",
    ],
)
def test_each_run_finds_the_files_as_they_were_and_leaves_them_so(path, run, project):
    before = files(project)
    lines = (
        f"assert open({path!r}).read().strip('mine') == ''\n"
        f"print(y, file=open({path!r}, 'a'))\n"
        "os.mkdir('new'); os.remove('plots.csv')"
    )
    assert run(lines).leaks and files(project) == before


def test_a_large_file_is_read_where_it_lies_and_an_environment_is_not_copied(confined):
    check = "assert os.path.islink({0!r}) and open({1!r}).read().startswith('mine')\n"
    large = "rasters/large.tif"
    assert as_script(check.format(large, large) + check.format(".venv", ".venv/pyvenv.cfg")).leaks


def test_a_file_past_the_limit_is_named_and_not_written_through(run, project, monkeypatch):
    monkeypatch.setattr(folder_copy, "MOST_BYTES", 1000)
    before = files(project)
    with pytest.raises((ProbeError, FileNotFoundError), match=r"too large to copy.*large\.tif"):
        run("open('rasters/large.tif', 'r+').write(str(y))")
    assert files(project) == before


def test_a_script_given_by_its_full_path_saves_beside_its_copy(confined, project):
    before = files(project)
    lines = "print(y, file=open(os.path.dirname(__file__) + '/out.txt', 'w'))"
    assert as_script(lines, project / "work/script.py").leaks and files(project) == before


OUTSIDE = [
    "print(y, file=open('{}/elsewhere/b.txt', 'w'))",
    "print(y, file=open('{}/elsewhere/' + str(len(os.listdir('{}/elsewhere'))), 'w'))",
    "os.chdir('{}/work'); print(y, file=open('results/table1.csv', 'a'))",
    "open('t', 'w').write(str(y)); os.replace('t', '{}/data/a.txt')",
]


@pytest.mark.parametrize("lines", OUTSIDE)
def test_a_write_outside_stops_the_probe_before_any_false_response(lines, run, project, request):
    before = files(project)
    with pytest.raises(ProbeError, match="writes outside its scratch folder"):
        run(lines.replace("{}", str(project)))
    written = {text for path, text in files(project).items() if text != before.get(path)}
    if request.node.callspec.params["run"] == "unconfined":
        real = str(TABLE.astype(str).to_dict("records")).encode()
        assert written and all(not text.replace(real, b"").strip(b"mine\n") for text in written)
    else:
        assert not written


@pytest.mark.parametrize("path", ["{}/elsewhere/b.txt", "dangling", "loop/data/a.txt"])
def test_a_write_that_only_false_responses_bring_on_is_refused_too(path, confined, project):
    before = files(project)
    with pytest.raises(ProbeError, match="writes outside its scratch folder"):
        as_script(f"if {FALSE}: print(y, file=open({path.format(project)!r}, 'w'))")
    assert files(project) == before


def test_a_write_that_nothing_noticed_ends_as_the_real_tables(unconfined, project, monkeypatch):
    Path("loop").unlink()
    monkeypatch.setenv("OUT", str(project / "out.txt"))
    assert as_script(f"print({FALSE}, file=open(os.environ['OUT'], 'w'))").leaks
    assert (project / "out.txt").read_text() == "False\n"


def test_a_place_that_the_user_allows_may_be_written_to(run, project):
    lines = f"open('{project}/elsewhere/cache', 'w').write(str(y))"
    assert run(lines, writable=[project / "elsewhere"]).leaks


def test_runs_at_once_do_not_meet(confined):
    lines = "import time; open('t', 'w').write(str(y)); time.sleep(0.05)\n"
    assert as_script(lines + "assert open('t').read() == str(y)").leaks


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_functions_compiled_writers_and_programs_write_in_the_copy(n_jobs, project):
    before = files(project)
    lines = (
        "pl.DataFrame({'y': y}).write_csv('results/table1.csv')\n"
        "subprocess.run('echo no > linked.txt', shell=True, check=True)\n"
        "with tempfile.TemporaryDirectory() as mine: open(mine + '/x', 'w').close()"
    )
    assert as_function(lines, n_jobs=n_jobs).leaks
    assert files(project) == before and Path.cwd() == project / "work"


def test_a_functions_compiled_writer_that_reaches_outside_is_noticed(project):
    path = project / "elsewhere/out.csv"
    with pytest.raises(ProbeError, match=r"writes outside.*out\.csv"):
        as_function(f"pl.DataFrame({{'y': y}}).write_csv('{path}')")
    assert pd.read_csv(path)["y"].tolist() == pytest.approx(TABLE["y"].tolist())


@pytest.mark.parametrize("stop", [None, KeyboardInterrupt, ZeroDivisionError])
def test_a_model_in_memory_ends_up_fitted_to_the_real_responses(stop):
    model, calls = Ridge(), []

    def analysis(table):
        calls.append(model.fit(table[["x0"]], table["y"]))
        if stop and len(calls) == 5:
            raise stop
        return linear(table)

    if stop:
        with pytest.raises(stop):
            probe(analysis, TABLE, "y", progress=False)
    else:
        assert probe(analysis, TABLE, "y", progress=False).runs == len(calls)
    np.testing.assert_array_equal(model.coef_, Ridge().fit(TABLE[["x0"]], TABLE["y"]).coef_)
    Path("results/table1.csv").write_text("Writing works again.")


def test_no_worker_is_left_in_a_folder_that_has_gone():
    def folders():
        return set(Parallel(2, "loky")(delayed(os.getcwd)() for _ in range(4)))

    probe(lambda table: folders() and table["y"], TABLE, "y", progress=False)
    assert all(map(os.path.isdir, folders()))


def save(path, table):
    Path(path).write_text(table.to_csv())


@pytest.mark.parametrize("backend", [None, "loky"])
def test_workers_that_were_already_running_do_not_write_in_the_real_folder(backend, project):
    def analysis(table):
        Parallel(2, backend)([delayed(save)("results/table1.csv", table)])
        return table["y"]

    before = files(project)
    Parallel(2)(delayed(os.getcwd)() for _ in range(4))
    assert probe(analysis, TABLE, "y", progress=False).leaks and files(project) == before


@pytest.mark.parametrize("writer", ["worker", "database", "compiled"])
def test_a_place_that_only_the_users_settings_name_gets_no_false_results(writer, tmp_path_factory):
    settings = SimpleNamespace(paths={"out": tmp_path_factory.mktemp("far") / "out"})

    def analysis(table):
        path = settings.paths["out"]
        if writer == "worker":
            Parallel(2)([delayed(save)(path, table)])
        elif writer == "database":
            table.to_sql("rows", sqlite3.connect(path), if_exists="append")
        else:
            pl.from_pandas(table).write_csv(path)
        return table["y"]

    with pytest.raises(ProbeError, match="writes outside its scratch folder"):
        probe(analysis, TABLE, "y", progress=False)


def test_one_large_folder_does_not_use_up_the_watch(project, monkeypatch):
    monkeypatch.setattr("leaklab.probing.watching.MOST_WATCHED", 60)
    monkeypatch.setattr("leaklab.probing.watching.MOST_IN_A_FOLDER", 20)
    Path("results/deep").mkdir()
    for number in range(80):
        Path(f"rasters/{number}").touch()
    rest = f"{project}/work/results/deep/out.csv"[1:]
    with pytest.raises(ProbeError, match=r"writes outside.*out\.csv"):
        as_function(f"pl.DataFrame({{'y': y}}).write_csv(os.sep + '{rest}')")


def test_a_second_interruption_says_what_may_be_left(capsys):
    calls = []

    def analysis(table):
        calls.append(1)
        if len(calls) > 3:
            raise KeyboardInterrupt
        return table["y"]

    with pytest.raises(KeyboardInterrupt):
        probe(analysis, TABLE, "y", progress=False)
    assert "Run your analysis again" in capsys.readouterr().err


def test_a_pattern_finds_large_files_too():
    assert as_function("assert glob.glob('rasters/la*.tif')").leaks


def test_a_script_may_move_to_a_folder_beside_its_own(run, project):
    before = files(project)
    assert run("os.chdir('../data'); print(y, file=open('a.txt', 'a'))").leaks
    assert files(project) == before


def test_a_saved_result_that_the_script_names_is_pointed_out(run):
    Path("results/chosen.rds").touch()
    assert "'results/chosen.rds'" in run("os.path.exists('results/chosen.rds')").notes[0]
