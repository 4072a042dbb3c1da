"""Editing and running Python in the page."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.site.test_site import WCAG
from tools.pages import lessons

LIVE = [page for page in lessons() if page.code_in("live")]
PATIENCE = 120_000


def open_block(tab, address, lesson="groups"):
    tab.goto(f"{address}tutorials/{lesson}.html")
    return tab.locator("[data-block]").first


def button(block, name):
    return block.get_by_role("button", name=name, exact=True)


def write(block, code):
    button(block, "Edit").click()
    expect(block.get_by_role("textbox")).to_be_focused()
    block.page.keyboard.press("ControlOrMeta+a")
    block.page.keyboard.insert_text(code)


def finished(block):
    expect(block).not_to_have_attribute("data-state", re.compile("^(busy|)$"), timeout=PATIENCE)
    return block.get_attribute("data-state"), block.locator(".live-output").text_content()


def press(block, name="Run"):
    block.evaluate("block => block.dataset.state = ''")
    button(block, name).click()
    return finished(block)


@pytest.mark.parametrize("page", LIVE, ids=lambda page: page.name)
def test_every_block_prints_the_builds_digits_and_checks_its_answer(page, tab, address):
    asked = []
    tab.context.on("request", lambda request: asked.append(request.url))
    loop = open_block(tab, address, page.name)
    assert not [url for url in asked if url.endswith(".gzip")]
    built = loop.locator(".live-output").text_content()
    assert re.search(r"\d", built) and press(loop) == ("done", built)

    tab.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    exercises = [exercise for exercise in page.exercises if exercise.in_page]
    for exercise, part in zip(
        exercises, tab.locator(".exercise:not(.notebook)").all(), strict=True
    ):
        block = part.locator("[data-block]")
        built = block.locator(".live-output").text_content()
        assert press(block, "Check") == ("wrong", built)
        expect(block.get_by_role("status")).to_contain_text("Not yet.")
        write(block, exercise.solution)
        solved = part.locator(".answer .cell").first.locator(".cell-output pre")
        built = "".join(f"{text}\n" for text in solved.all_text_contents())
        assert press(block, "Check") == ("right", built)
    assert all(url.startswith((address, "blob:", "data:")) for url in asked)


def test_stop_errors_and_output(tab, address):
    block = open_block(tab, address)
    says, output = block.get_by_role("status"), block.locator(".live-output")
    write(block, "while True:\n    print('<b>again</b>')")
    button(block, "Run").click()
    expect(output).to_contain_text("Only the first 10,000", timeout=PATIENCE)
    state, printed = press(block, "Stop")
    assert state == "stopped" and len(printed) < 10_100 and not output.locator("b").count()

    write(block, "import numpy as np\nx = np.ones(3)\nx + np.ones(2)")
    assert press(block) == ("error", "")
    expect(says).to_have_text(
        re.compile(r"^Line 3: x \+ np.ones\(2\)\s+ValueError: operands[^/]*$")
    )

    write(block, "from sklearn.linear_model import Ridge")
    assert press(block)[0] == "missing"
    expect(says).to_contain_text("cannot import scikit-learn")
    assert says.get_by_role("link").get_attribute("href").endswith("notebooks/groups.ipynb")

    # The parts of NumPy and Python that no lesson happens to use are there too.
    write(
        block,
        "import statistics, numpy as np, numpy.polynomial, numpy.testing, numpy.typing\n"
        "np.testing.assert_allclose(np.fft.fft([1, 1]), [2, 0])\nstatistics.mean([1, 2])",
    )
    assert press(block) == ("done", "1.5\n")

    write(block, "import os\nos._exit(1)")
    assert press(block)[0] == "error"
    write(block, "6 * 7")
    assert press(block) == ("done", "42\n")


@pytest.mark.parametrize("fault", ["cut off", "not found", "a login page"])
def test_a_failed_download_says_so_and_can_be_tried_again(fault, tab, address):
    faults = {
        "cut off": lambda route: route.abort(),
        "not found": lambda route: route.fulfill(status=404),
        "a login page": lambda route: route.fulfill(body="<html>Sign in</html>"),
    }
    tab.route(re.compile("wasm|editor"), faults[fault])
    block = open_block(tab, address)
    built = block.locator(".live-output").text_content()
    assert press(block)[0] == "error"
    expect(block.get_by_role("status")).to_contain_text("Python did not download")
    button(block, "Edit").click()
    expect(block.get_by_role("status")).to_contain_text("The editor did not download")
    tab.unroute_all()
    button(block, "Edit").click()
    expect(block.get_by_role("textbox")).to_be_focused()
    assert press(block) == ("done", built)


def test_a_download_shows_its_progress_and_can_be_stopped(tab, address):
    tab.route("**/*.wasm.gzip", lambda route: None)
    block = open_block(tab, address)
    button(block, "Run").click()
    expect(block.get_by_role("status")).to_contain_text(re.compile(r"Downloading.*\d+\.\d MB"))
    expect(block.get_by_role("progressbar")).to_have_attribute("value", re.compile(r"\d{6}"))
    assert press(block, "Stop")[0] == "stopped"
    expect(block.get_by_role("progressbar")).to_be_hidden()


def test_keyboard_on_a_narrow_screen_and_edits_after_a_reload(tab, address):
    tab.set_viewport_size({"width": 390, "height": 800})
    block = open_block(tab, address)
    first_line = block.locator("code > span").first.text_content()
    built = block.locator(".live-output").text_content()
    button(block, "Edit").press("Enter")
    expect(block.get_by_role("textbox")).to_be_focused()
    assert tab.evaluate("document.documentElement.scrollWidth") <= 390
    audit = Axe().run(tab, context="[data-block]", options=WCAG)
    assert audit.violations_count == 0, audit.generate_report()
    tab.keyboard.press("ControlOrMeta+a")
    tab.keyboard.type("for n in (1, 2):\nprint('é', n)")
    tab.keyboard.press("ControlOrMeta+Enter")
    assert finished(block) == ("done", "é 1\né 2\n")
    tab.keyboard.press("Escape")
    expect(button(block, "Run")).to_be_focused()

    tab.reload()
    expect(block.get_by_role("textbox")).to_contain_text("print('é', n)")
    expect(block.locator(".live-output")).to_be_empty()
    button(block, "Reset").press("Enter")
    expect(block.get_by_role("textbox")).to_contain_text(first_line)
    assert block.locator(".live-output").text_content() == built
    tab.reload()
    expect(block.locator("code")).to_contain_text(first_line)
    expect(block.get_by_role("textbox")).to_have_count(0)


def test_a_browser_that_keeps_nothing_still_edits_and_says_so(tab, address):
    tab.add_init_script(
        "Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError') }"
    )
    block = open_block(tab, address)
    write(block, "1 + 1")
    expect(block.get_by_role("status")).to_contain_text("Copy them before you leave")
