"""The tasks of make.py, run inside the project's environment."""

import shutil
import subprocess
import sys
import zipfile

from .bands import write_bands
from .build import build_page, build_site, quarto, update_site
from .lint import lint, python
from .pages import BUILD, SITE, BuildError, find_page
from .runtime import runtime


def open_notebooks() -> None:
    """Open the reader's zip in JupyterLab, keeping any notebook that was changed last time."""
    update_site()
    folder, pristine = BUILD.parent / "notebooks", BUILD / "notebooks-as-unpacked"
    with zipfile.ZipFile(SITE / "notebooks.zip") as bundle:
        for name in bundle.namelist():
            mine, given = folder / name, pristine / name
            if mine.is_file() and not (given.exists() and mine.read_bytes() == given.read_bytes()):
                print(f"Keeping your notebooks/{name}; delete it to get the current one.")
            else:
                bundle.extract(name, folder)
        shutil.rmtree(pristine, ignore_errors=True)
        bundle.extractall(pristine)
    python("jupyterlab", f"--notebook-dir={folder}", *sys.argv[2:])


def main(task: str, *arguments: str) -> None:
    match task, arguments:
        case "setup", ():
            runtime()
        case "site", ():
            build_site()
        case "site", (name,):
            build_page(find_page(name))
        case "test", _:
            lint()
            update_site()
            python("pytest", "--numprocesses=auto", "--maxprocesses=4", *arguments)
        case "test-package", _:
            python("pytest", "--numprocesses=auto", "--maxprocesses=4", "tests/package", *arguments)
        case "preview", ():
            update_site()
            subprocess.call([quarto(), "preview"])
        case "preview", (name,):
            subprocess.call([quarto(), "preview", find_page(name).path.as_posix()])
        case "notebooks", _:
            open_notebooks()
        case "bench", _:
            python("bench", *arguments)
        case "bands", (name,):
            write_bands(find_page(name))
        case _:
            raise BuildError(f"Wrong arguments for {task}: see python3 make.py --help.")


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except BuildError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
