"""A copy of the project with small lessons in place of its own."""

import re
import shutil

from tools.pages import ROOT

SIDEBAR = "  sidebar:\n    contents: [tutorials/toy.qmd, tutorials/ranking.qmd]\n"
FILES = "references.bib favicon.svg pyproject.toml requirements.txt README.md LICENSE"


def copy_project(folder):
    for name in ("assets", "src", "tools"):
        shutil.copytree(ROOT / name, folder / name, ignore=lambda *_: ["__pycache__"])
    for name in FILES.split():
        shutil.copy(ROOT / name, folder)
    config = (ROOT / "_quarto.yml").read_text("utf-8")
    config = re.sub(r"(?s)  sidebar:.*?(?=  page-footer)", SIDEBAR, config)
    (folder / "_quarto.yml").write_text(config, "utf-8")
    (folder / "tutorials").mkdir()
    write(folder, "ranking", "```{python}\nimport leaklab\nleaklab.read_results().frame.shape\n```")
    return folder


def write(course, name, body):
    text = f"---\ntitle: Toy\nsubtitle: A toy.\n---\n\nHello.\n\n{body}\n"
    (course / "tutorials" / f"{name}.qmd").write_text(text, "utf-8")
