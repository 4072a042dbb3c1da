"""Build, test and preview the course. Needs only Python 3.11 or newer.

The first run creates .venv and fetches Quarto; the tasks themselves are in tools/.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(SCRIPTS / ("python.exe" if os.name == "nt" else "python"))
QUARTO_VERSION = "1.9.38"
QUARTO_OLDEST = (1, 9)

TASKS = {
    "site": "[LESSON] rerun every simulation and build _site/, or build one lesson",
    "test": "lint, build the site and run every test; further arguments go to pytest",
    "preview": "[LESSON] serve the site, or one lesson, and rebuild what changes",
    "notebooks": "open the lessons in JupyterLab",
    "bench": "[PART] time the audit, the splitters and the experiments",
    "bands": "LESSON: write reference values for a lesson's new results",
}


def run(*command: str) -> None:
    if status := subprocess.call(command, cwd=ROOT):
        sys.exit(status)


def install_packages(newest: bool) -> None:
    files = ["requirements.txt", "requirements-dev.txt"]
    wanted = "".join((ROOT / name).read_text("utf-8") for name in files)
    if newest:
        wanted = re.sub(r"==.*", "", wanted)
    # Written last, so an interrupted set-up starts again; a moved folder does too.
    stamp = VENV / "installed.txt"
    state = f"{ROOT}\n{wanted}{(ROOT / 'pyproject.toml').read_text('utf-8')}"
    previous = stamp.read_text("utf-8") if stamp.exists() else ""
    if previous == state and Path(PYTHON).exists():
        return
    print("Installing the Python packages into .venv ...", flush=True)
    stamp.unlink(missing_ok=True)
    if not (previous.startswith(f"{ROOT}\n") and Path(PYTHON).exists()):
        if Path(sys.prefix).resolve() == VENV:
            sys.exit("The set-up must rebuild .venv: deactivate it, then run this again.")
        run(sys.executable, "-m", "venv", "--clear", str(VENV))
    listing = VENV / "requirements.txt"
    listing.write_text(wanted, "utf-8")
    run(PYTHON, "-m", "pip", "install", "--quiet", "--upgrade", "-r", str(listing))
    stamp.write_text(state, "utf-8")


def is_recent(quarto: list[str]) -> bool:
    if not shutil.which(quarto[0]):
        return False
    done = subprocess.run([*quarto, "--version"], capture_output=True, text=True)
    version = tuple(int(part) for part in re.findall(r"\d+", done.stdout)[:2])
    return done.returncode == 0 and version >= QUARTO_OLDEST


def find_quarto() -> list[str]:
    """Quarto from PATH, else from conda-forge, else from PyPI."""
    if (on_path := shutil.which("quarto")) and is_recent([on_path]):
        return [on_path]
    conda = next(filter(None, map(shutil.which, ["micromamba", "mamba", "conda"])), None)
    # conda-forge's Quarto breaks under a path with a space, which the clone's may well have.
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    prefix = cache / "data-leakage-measured" / f"quarto-{QUARTO_VERSION}"
    if conda and " " not in str(prefix) and os.environ.get("QUARTO_FROM") != "pypi":
        # conda-forge's Quarto finds its parts only in an activated environment.
        quarto = [conda, "run", "-p", str(prefix), "quarto"]
        stamp = prefix / "installed"
        if not (stamp.exists() and is_recent(quarto)):
            print(
                f"Installing Quarto {QUARTO_VERSION} from conda-forge into {prefix} ...", flush=True
            )
            shutil.rmtree(prefix, ignore_errors=True)
            source = ["--override-channels", "-c", "conda-forge", f"quarto={QUARTO_VERSION}"]
            run(conda, "create", "--yes", "--quiet", "-p", str(prefix), *source)
            stamp.touch()
        return quarto
    if not is_recent([str(SCRIPTS / "quarto")]):
        print(f"Installing Quarto {QUARTO_VERSION} with pip ...", flush=True)
        if subprocess.call([PYTHON, "-m", "pip", "install", "-q", f"quarto-cli=={QUARTO_VERSION}"]):
            sys.exit("pip could not fetch Quarto. Install it from quarto.org and run this again.")
    return [str(SCRIPTS / "quarto")]


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"Python 3.11 or newer is needed; this is {sys.version.split()[0]}.")
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="tasks:\n" + "\n".join(f"  {name:10} {text}" for name, text in TASKS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--newest", action="store_true", help="ignore the pinned versions")
    parser.add_argument("task", choices=TASKS, metavar="task")
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    install_packages(options.newest)
    if options.task not in ("bench", "bands"):
        os.environ["QUARTO_COMMAND"] = json.dumps(find_quarto())
    os.environ.update(
        QUARTO_PYTHON=PYTHON, PYTHONUTF8="1", PATH=f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"
    )
    run(PYTHON, "-m", "tools", options.task, *options.arguments)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
