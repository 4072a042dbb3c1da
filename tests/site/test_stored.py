"""What readers' browsers hold from earlier releases must still open.

stored/1.json lists the blocks and puzzles of format 1. Never remove an entry: if a heading
changes, keep its id, or move the reader's edit to the new one.
"""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tools.pages import lessons

RELEASED = json.loads((Path(__file__).parent / "stored/1.json").read_text("utf-8"))


def store(tab, items):
    tab.add_init_script(f"Object.assign(localStorage, {json.dumps(items)})")


@pytest.mark.parametrize("lesson", [page.name for page in lessons() if page.code_in("live")])
def test_edits_in_format_1_open_whole(lesson, tab, address):
    edits = {block: f"print('<b>{block} é</b>')" for block in RELEASED["code"][lesson]}
    store(tab, {f"data-leakage-measured/1/code/{lesson}/{b}": code for b, code in edits.items()})
    tab.goto(f"{address}tutorials/{lesson}.html")
    expect(tab.locator("[data-block] .cm-content")).to_have_text(list(edits.values()))


def test_quiz_progress_in_format_1_opens_whole(tab, address):
    progress = {name: {"solved": True} for name in RELEASED["quiz"]}
    progress["bats"]["missed"] = True
    store(tab, {"data-leakage-measured/1/quiz": json.dumps(progress)})
    tab.goto(f"{address}tutorials/find-the-leak.html")
    expect(tab.locator(".quiz-tally")).to_contain_text("Solved: 12 of")
    expect(tab.locator(".quiz-tally")).to_contain_text("Right at the first try: 11.")
