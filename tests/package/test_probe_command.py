import gzip
import json
import os
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import psutil
import pytest

from leaklab.probing.command import probe_command
from leaklab.probing.file_copy import FileCopier
from leaklab.probing.predictions import Coder
from leaklab.probing.saved_predictions import from_saved
from leaklab.probing.subject import read_subject
from leaklab.probing.verdict import ProbeError
from leaklab.reading.files import read_source
from leaklab.reading.options import ReadingOptions
from leaklab.study.roles import Roles
from tests.package.analyses import plots

# Each row is predicted by the row with the nearest x0. It imports little, so as to start quickly.
SCRIPT = """
import csv, sys
rows = list(csv.DictReader(open(sys.argv[1])))
order = sorted(range(len(rows)), key=lambda at: float(rows[at]["x0"]))
with open(sys.argv[2], "w") as out:
    print("row,predicted", file=out)
    for at, before in zip(order[1:], order):
        print(at + 1, rows[WHO]["y"], sep=",", file=out)
"""


def start(folder, script, *options, tail=("{table}", "{predictions}")):
    plots().to_csv(folder / "my plots.csv", index=False)
    (folder / "script.py").write_text(script)
    (folder / "tmp").mkdir()
    command = ["probe", "my plots.csv", "--response", "y", *options, "--", sys.executable, "-S"]
    return subprocess.Popen(
        [sys.executable, "-m", "leaklab", *command, "script.py", *tail],
        cwd=folder,
        env=os.environ | {"TMPDIR": str(folder / "tmp")},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    )


def finish(process, folder):
    out, said = process.communicate(timeout=300)
    assert not list((folder / "tmp").iterdir())
    assert (folder / "my plots.csv").read_text() == plots().to_csv(index=False, lineterminator="\n")
    return process.returncode, out, said


@pytest.mark.parametrize(("who", "status"), [("before", 0), ("at", 1)])
def test_exit_code_and_json(who, status, tmp_path):
    script = SCRIPT.replace("WHO", who) + "assert sys.argv[3:] == ['--json', '$HOME; *']"
    tail = ["{table}", "{predictions}", "--json", "$HOME; *"]
    code, out, said = finish(start(tmp_path, script, "--json", tail=tail), tmp_path)
    verdict = json.loads(out)
    assert (code, verdict["leaks"]) == (status, bool(status)), said
    assert [(f["kind"], round(f["echo"], 6)) for f in verdict["findings"]] == [("own", 1)] * status


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("raise SystemExit('object “brood” not found')", "object “brood” not found"),
        ("print('done')", "wrote no predictions"),
        (SCRIPT.replace("sys.argv[1]", "'my plots.csv'").replace("WHO", "at"), "did not react"),
        (SCRIPT.replace("at + 1", "order.index(at)").replace("WHO", "at"), "do not line up"),
        (SCRIPT.replace("at + 1", "at").replace("WHO", "at"), "counted from 1"),
        (
            SCRIPT.replace("WHO", "at")
            + "assert rows == list(csv.DictReader(open('my plots.csv')))",
            "runs on the real table, and fails only",
        ),
        ("print('x' * 10**7); raise SystemExit('the end')", "on the real table. It said:\nxx"),
        (SCRIPT.replace("row,predicted", "id,fit").replace("WHO", "at"), "'id', 'fit'"),
    ],
    ids=range(8),
)
def test_it_exits_with_2_when_it_cannot_tell(script, cause, tmp_path):
    code, out, said = finish(start(tmp_path, script, "--json"), tmp_path)
    assert code == 2 and cause in said and "leaklab/" not in said and len(said) < 30_000
    assert json.loads(out)["leaks"] is None


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_an_interruption_leaves_no_process_or_file(name, tmp_path):
    script = (
        "import os, subprocess, tempfile\ntempfile.mkstemp()\n"
        "child = subprocess.Popen(['sleep', '600'])\n"
        f"open(rf'{tmp_path}/marks/{{os.getpid()}}-{{child.pid}}.started', 'w')\nchild.wait()"
    )
    real = "if open(sys.argv[1]).read() == open('my plots.csv').read(): out.close(), sys.exit()\n"
    (tmp_path / "marks").mkdir()
    script = SCRIPT.replace("WHO", "at") + real + script
    process = start(tmp_path, script, "--jobs", "2", "--writable", "marks")
    while len(started := list(tmp_path.glob("marks/*.started"))) < 2:
        assert process.poll() is None
        time.sleep(0.05)
    children = [psutil.Process(int(pid)) for path in started for pid in path.stem.split("-")]
    process.send_signal(getattr(signal, name))
    assert finish(process, tmp_path)[0] == 130
    _, alive = psutil.wait_procs(children, timeout=5)
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in alive)


TABLE = plots(rows=24).round(2).assign(note=['a "b", c\nd', "é;"] * 12)[["note", "x0", "y", "site"]]
FILES = {
    "plain.csv": lambda t: t.to_csv(index=False).encode(),
    "csv2.csv": lambda t: t.to_csv(sep=";", decimal=",", lineterminator="\r\n").encode("cp1252"),
    "quoted.csv": lambda t: t.to_csv(index=False, quoting=1).encode("utf-8-sig"),
    "titled.txt": lambda t: ("Survey\n\n" + t.to_csv(sep="\t") + "\n\n").encode("utf-16"),
    "write.table.txt": lambda t: t.to_csv(sep=" ", index_label=False, quoting=2).encode(),
    "first.csv": lambda t: t[["y", "x0"]].to_csv(index=False).strip().encode("utf-8-sig"),
    "packed.csv.gz": lambda t: gzip.compress(t.to_csv().encode(), mtime=0),
}


@pytest.mark.parametrize("name", FILES)
def test_the_copy_differs_in_the_responses_bytes_alone(name, tmp_path):
    (path := tmp_path / name).write_bytes(FILES[name](TABLE))
    (folder := tmp_path / "copy").mkdir()
    copier = FileCopier.of(path, read_source(path, "y", ReadingOptions()), "y")
    donors = np.random.default_rng(0).integers(0, 24, 24)
    unpack = gzip.decompress if name.endswith("gz") else bytes
    expected = FILES[name](TABLE.assign(y=TABLE["y"].to_numpy()[donors]))
    assert unpack(copier.write(folder, donors).read_bytes()) == unpack(expected)


def test_rows_are_counted_as_r_and_pandas_count_them(tmp_path):
    lines = plots(rows=24).to_csv(index=False).splitlines()
    lines[5:5], lines[1:1] = ["", ",,,,,,"], [",,,,,,"]
    (path := tmp_path / "gaps.csv").write_text("\n".join(lines))
    positions = FileCopier.of(path, read_source(path, "y", ReadingOptions()), "y").positions
    assert positions.tolist() == pd.read_csv(path)["week"].fillna(-1).tolist()


def read(columns, classes=("no", "yes")):
    table = pd.DataFrame({"x": np.sin(np.arange(20)), "y": classes * 10})
    subject = read_subject(Roles(table, "y"))[0]
    output = from_saved(pd.DataFrame(columns), np.arange(20), subject)
    return Coder(subject).predicted(output)[subject.record][:2].tolist()


def test_repeats_are_averaged_and_probabilities_preferred_to_labels():
    shared = {"id": ["Repeat1", "Repeat2", "Repeat1"], "y": ["no", "no", "yes"]}
    yes = np.array([0.2, 0.4, 0.9])
    tidy = {".row": [1, 1, 2], ".pred_class": "no", ".pred_no": 1 - yes, ".pred_yes": yes}
    assert read(shared | tidy) == pytest.approx([0.3, 0.9])
    caret = {"rowIndex": [1, 1, 2], "pred": "no", "obs": shared["y"], "yes": yes, "no": 1 - yes}
    assert read(caret | {"Resample": shared["id"]}) == pytest.approx([0.3, 0.9])


@pytest.mark.parametrize(
    "columns",
    [
        {".row": [1, 1], ".pred": [0.1, 0.2], "id": "Fold1", ".config": ["a", "b"]},
        {"rowIndex": [1, 1], "pred": [0.1, 0.2], "mtry": [1, 2], "Resample": "Fold1"},
        {"rowIndex": [1, 1], "pred": [0.1, 0.2], "k": [1, 2]},
    ],
)
def test_the_predictions_of_several_candidates_are_not_averaged(columns):
    with pytest.raises(ProbeError, match="several candidate models"):
        read(columns)


@pytest.mark.parametrize("classes", [("lower", "upper"), ("lower_shore", "upper_shore")])
def test_classes_may_be_named_like_the_ends_of_an_interval(classes):
    chances = {f".pred_{classes[0]}": [0.8, 0.1], f".pred_{classes[1]}": [0.2, 0.9]}
    ends = {f".pred_lower_{name}": 0.0 for name in classes}
    assert read({".row": [1, 2], "y": classes} | chances | ends, classes) == [0.2, 0.9]


def test_the_program_that_starts_is_the_one_that_was_found(monkeypatch):
    """Windows would start another, and so would a relative PATH from the scratch folder."""
    monkeypatch.setattr("shutil.which", lambda name: sys.executable)
    plots().to_csv("plots.csv", index=False)
    script = ["no-such-python", "-S", "-c", SCRIPT.replace("WHO", "at"), "{table}", "{predictions}"]
    assert probe_command(script, Roles("plots.csv", "y"), None, 2, []).findings


@pytest.mark.parametrize("number", ["''", "at + 81"])
def test_scored_rows_that_are_not_in_the_table_are_a_finding(number, tmp_path):
    added = f"    for at in range(21): print({number}, 1.5, sep=',', file=out)"
    script = SCRIPT.replace("WHO", "before") + added
    code, out, _ = finish(start(tmp_path, script, "--json"), tmp_path)
    [finding] = json.loads(out)["findings"]
    assert (code, finding["kind"], finding["echo"]) == (1, "added", pytest.approx(0.21))
