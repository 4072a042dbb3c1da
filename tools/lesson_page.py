"""A rendered lesson's own parts: its header, the code behind the switch, and the live blocks."""

import json
import math

from bs4 import BeautifulSoup, Tag

from .pages import CHECK, BuildError

# Slower than for a novel, since nearly every sentence has something new in it.
WORDS_A_MINUTE = 170
MINUTES_AN_EXERCISE = 8
# Minutes for what is looked at rather than read.
_MINUTES = {"figure": 0.5, "table": 0.5, ".lab": 2.0, "code > span": 1 / 15}
_NOT_MAIN_LINE = (
    ".backstage, details, script, style, #exercises, #quarto-appendix, .tab-pane:not(.active), "
    ".live-bar, .live-keys, .lab-fallback"
)
_HEADER = """<div class="lesson-bar">
<p class="reading-time">{time}</p>
<p class="downloads"><a download href="../notebooks/{name}.ipynb">This lesson as a notebook</a>
<a download href="../notebooks.zip">All notebooks (zip)</a></p></div>"""
_SWITCH = """<label class="code-switch"><input type="checkbox" role="switch" id="show-code">
Show the code behind the tables and figures</label>"""
_CONTROLS = """<div class="live-editor"></div>
<p class="live-keys">Ctrl+Enter runs. Tab indents. Esc leaves the editor.</p>
<div class="live-bar">
<button type="button" class="live-run">Run</button>{check}
<button type="button" class="live-edit">Edit</button>
<button type="button" class="live-stop" disabled>Stop</button>
<button type="button" class="live-reset">Reset</button></div>
<progress class="live-progress" aria-label="Download" hidden></progress>
<pre class="live-output" role="log" aria-label="Output"></pre>
<p class="live-says" role="status"></p>"""
_CHECK_BUTTON = '\n<button type="button" class="live-check">Check</button>'
_FOR_NOTEBOOK = """<p class="for-notebook"><strong>For the notebook.</strong> This exercise needs
more than the page's NumPy. Do it in <a download href="../notebooks.zip">the notebooks</a>, where a
cell checks your answer.</p>"""


def _parse(html: str) -> BeautifulSoup:
    return BeautifulSoup(html, "html.parser")


def _listing(cell: Tag) -> Tag | None:
    """A cell's own code, with its copy button."""
    return cell.select_one(".code-copy-outer-scaffold:has(> .cell-code)")


def _make_live(cell: Tag, name: str, check: str = "") -> None:
    printed = "".join(f"{output.text}\n" for output in cell.select(".cell-output pre"))
    for output in cell.select(".cell-output"):
        output.decompose()
    cell.select(".code-copy-outer-scaffold")[0]["class"] = "code-copy-outer-scaffold live-listing"
    cell.append(_parse(_CONTROLS.format(check=_CHECK_BUTTON if check else "")))
    cell.select(".live-output")[0].string = printed
    cell["data-block"] = name
    if check:
        cell["data-check"] = check


def _prepare_exercise(exercise: Tag) -> None:
    starter, *others = exercise.select(":scope > .cell")
    check = others[0].select("code")[0].text if others else ""
    if not check.startswith(CHECK):
        raise BuildError(f"An exercise's second cell must start with `{CHECK}`.")
    others[0].decompose()
    if "notebook" in exercise["class"]:
        starter.insert_before(_parse(_FOR_NOTEBOOK))
    else:
        _make_live(starter, str(exercise.find_parents(id=True)[0]["id"]), check)


def reading_minutes(main: Tag) -> int:
    """The main line alone: no exercises, side questions or hidden code, and one language."""
    line = _parse(str(main))
    for part in line.select(_NOT_MAIN_LINE):
        part.extract()
    minutes = sum(len(line.select(kind)) * each for kind, each in _MINUTES.items())
    for part in line.select("pre, table, .lab"):
        part.extract()
    return math.ceil(minutes + len(line.text.split()) / WORDS_A_MINUTE)


def finish_lesson(soup: BeautifulSoup, name: str) -> None:
    main = soup.select("main")[0]
    shown = main.select(".cell.shown, .recipe .cell, .live .cell, .exercise > .cell")
    shown += [cells[0] for answer in main.select(".answer") if (cells := answer.select(".cell"))]
    for cell in main.select(".cell"):
        if not any(cell is other for other in shown) and (listing := _listing(cell)):
            listing["class"] = "code-copy-outer-scaffold backstage"
    for number, cell in enumerate(main.select(".live .cell"), 1):
        _make_live(cell, f"loop-{number}")
    for exercise in main.select(".exercise"):
        _prepare_exercise(exercise)
    if main.select("[data-block]"):
        soup.select("head")[0].append(_parse('<script defer src="../live/blocks.js"></script>'))

    time = f"About {reading_minutes(main)} minutes"
    if exercises := len(main.select(".exercise")):
        time += f", and {MINUTES_AN_EXERCISE * exercises} more for the exercises"
    if quiz := main.select_one('.lab[data-view="quiz"] > script'):
        time += f", and {2 * len(json.loads(quiz.text)['cases'])} more for the puzzles"
    # Quarto would warn of these links, since their targets are made after it has finished.
    header = _parse(_HEADER.format(time=time, name=name))
    if main.select(".backstage"):
        header.select(".lesson-bar")[0].append(_parse(_SWITCH))
    soup.select("#title-block-header")[0].append(header)
