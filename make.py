"""Build, test and preview the course. Needs only Python 3.11 or newer.

The first run creates .venv and fetches Quarto; the tasks themselves are in tools/.
"""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PROJECT = ROOT / "pyproject.toml"
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(SCRIPTS / ("python.exe" if os.name == "nt" else "python"))
QUARTO_VERSION = "1.9.38"
QUARTO_OLDEST = (1, 9)
# conda-forge's Quarto finds its parts only once its environment's own scripts have run.
CONDA_LAUNCHER = """#!/bin/sh
CONDA_PREFIX={prefix}
[ -e "$CONDA_PREFIX/installed" ] || {{ echo "Run python3 make.py setup" >&2; exit 1; }}
for script in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do . "$script"; done
# Those scripts give a wrong path for the fast HTML parser.
export QUARTO_DENO_DOM="$DENO_DOM_PLUGIN"
exec "$CONDA_PREFIX/bin/quarto" "$@"
"""

TASKS = {
    "setup": "only create .venv, with Quarto and what runs Python in the page",
    "site": "[LESSON] rerun the lessons that changed and build _site/, or build one lesson",
    "test": "lint, build the site and run every test; further arguments go to pytest",
    "test-package": "run only leaklab's own tests, which need no Quarto or browser",
    "preview": "[LESSON] serve the site, or one lesson, and rerun a page when it is saved",
    "notebooks": "open the lessons in JupyterLab",
    "bench": "[PART] time the audit, the splitters and the experiments",
    "bands": "LESSON: write reference values for a lesson's new results",
}


def run(*command: str) -> None:
    if status := subprocess.call(command, cwd=ROOT):
        sys.exit(status)


def requirements(versions: str) -> str:
    """Pinned, or with no pins, or with leaklab's dependencies at the oldest that it declares."""
    files = ["requirements.txt", "requirements-dev.txt"]
    wanted = "".join((ROOT / name).read_text("utf-8") for name in files)
    if versions != "pinned":
        wanted = re.sub(r"==.*", "", wanted)
    if versions == "oldest":
        declared = re.findall(r'(?m)^  "([\w-]+)>=([\d.]+)",$', PROJECT.read_text("utf-8"))
        wanted += "".join(f"{name}=={version}.*\n" for name, version in declared)
    return wanted


def install_packages(wanted: str) -> None:
    # Written last, so an interrupted set-up starts again; a moved folder does too.
    stamp = VENV / "installed.txt"
    state = f"{ROOT}\n{wanted}{PROJECT.read_text('utf-8')}"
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


def has_quarto() -> bool:
    if not (quarto := shutil.which("quarto")):
        return False
    done = subprocess.run([quarto, "--version"], capture_output=True, text=True)
    version = tuple(int(part) for part in re.findall(r"\d+", done.stdout)[:2])
    return done.returncode == 0 and version >= QUARTO_OLDEST


def install_quarto(newest: bool) -> None:
    """Put `quarto` into .venv, from conda-forge or else from PyPI, unless PATH has a recent one."""
    if has_quarto() and not newest:
        return
    version = "" if newest else f"=={QUARTO_VERSION}"
    conda = next(filter(None, map(shutil.which, ["micromamba", "mamba", "conda"])), None)
    # conda-forge's Quarto breaks under a path with a space, which the clone's may well have.
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    prefix = cache / "data-leakage-measured" / f"quarto-{'newest' if newest else QUARTO_VERSION}"
    suits_conda = os.name != "nt" and " " not in str(prefix)
    if not (conda and suits_conda) or os.environ.get("QUARTO_FROM") == "pypi":
        print("Installing Quarto with pip ...", flush=True)
        if subprocess.call([PYTHON, "-m", "pip", "install", "-qU", f"quarto-cli{version}"]):
            sys.exit("pip could not fetch Quarto. Install it from quarto.org and run this again.")
        return
    (SCRIPTS / "quarto").write_text(CONDA_LAUNCHER.format(prefix=shlex.quote(str(prefix))), "utf-8")
    (SCRIPTS / "quarto").chmod(0o755)
    if newest or not has_quarto():
        print(f"Installing Quarto from conda-forge into {prefix} ...", flush=True)
        shutil.rmtree(prefix, ignore_errors=True)
        source = ["--override-channels", "-c", "conda-forge", f"quarto{version}"]
        run(conda, "create", "--yes", "--quiet", "-p", str(prefix), *source)
        (prefix / "installed").touch()


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"Python 3.11 or newer is needed; this is {sys.version.split()[0]}.")
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="tasks:\n" + "\n".join(f"  {name:13} {text}" for name, text in TASKS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    for versions in ("newest", "oldest"):
        parser.add_argument(
            f"--{versions}",
            dest="versions",
            action="store_const",
            const=versions,
            default="pinned",
            help=f"use the {versions} allowed versions, and not the pinned ones",
        )
    parser.add_argument("task", choices=TASKS, metavar="task")
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    install_packages(requirements(options.versions))
    os.environ.update(
        QUARTO_PYTHON=PYTHON, PYTHONUTF8="1", PATH=f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"
    )
    if options.task not in ("bench", "bands", "test-package"):
        install_quarto(options.versions == "newest")
    run(PYTHON, "-m", "tools", options.task, *options.arguments)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
