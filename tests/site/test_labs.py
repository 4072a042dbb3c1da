import gzip
import json
import re
from itertools import product

import numpy as np
import pytest
from playwright.sync_api import expect

from leaklab import replicate
from tests.lessons.labs import shown_at
from tools.pages import find_page, lessons

SCORE_LABS = [page.name for page in lessons() if "score_lab(" in page.text]
ALL_LABS = [page.name for page in lessons() if "label: lab-" in page.text]


def open_lab(tab, address, lesson):
    tab.goto(f"{address}tutorials/{lesson}.html")
    lab = tab.locator(".lab[data-ready]")
    return lab, json.loads(lab.locator("script").text_content())


def move(lab, dial, stop):
    control = lab.locator(".lab-dial").nth(dial).locator("input")
    if control.count() > 1:
        control.nth(stop).check()
    else:
        control.fill(str(stop))


def positions(lab):
    return lab.locator(".lab-dial").evaluate_all(
        """dials => dials.map(dial => [...dial.querySelectorAll("input")]).map(inputs =>
          inputs.length > 1 ? inputs.findIndex(input => input.checked) : +inputs[0].value)"""
    )


_VISIT = """(lab, stops) => {
  lab.querySelectorAll(".lab-dial").forEach((dial, at) => {
    const inputs = dial.querySelectorAll("input");
    inputs.length > 1 ? (inputs[stops[at]].checked = true) : (inputs[0].value = stops[at]);
  });
  lab.querySelector("input").dispatchEvent(new Event("input", { bubbles: true }));
  const texts = (kind) => [...lab.querySelectorAll(kind)].map((part) => part.textContent);
  return {
    texts: [".lab-value", ".lab-says", ".lab-shows"].map(texts),
    marks: lab.querySelectorAll(".lab-strip .lab-marks path").length,
    axis: lab.querySelector(".lab-axis").innerHTML,
    broken: /\\b(NaN|undefined|null)\\b/.test(lab.querySelector(".lab-panels").innerHTML),
  };
}"""


@pytest.mark.parametrize("lesson", SCORE_LABS)
def test_every_position_shows_pythons_numbers_on_a_still_axis(lesson, tab, address):
    lab, data = open_lab(tab, address, lesson)
    axis, views = lab.locator(".lab-axis").inner_html(), len(data["dials"][-1]["stops"])
    stops = product(*(range(len(dial["stops"])) for dial in data["dials"]))
    for at, (setting, picture) in enumerate(zip(stops, data["picture"]["pictures"], strict=True)):
        seen, position = lab.evaluate(_VISIT, list(setting)), data["positions"][at // views]
        values = [row["text"] for row in position["rows"]]
        assert seen["texts"] == [values, [position["says"]], [picture["says"]]]
        assert seen["marks"] >= 100 * len(values)
        assert seen["axis"] == axis and not seen["broken"]


@pytest.mark.parametrize("lesson", [*SCORE_LABS, "noise"])
def test_a_thing_to_try_sets_every_dial_and_the_address_brings_it_back(lesson, tab, address):
    lab, data = open_lab(tab, address, lesson)
    assert len(data["tries"]) >= 3
    for attempt in data["tries"]:
        for dial in range(len(data["dials"])):
            move(lab, dial, 0 if attempt["stops"][dial] else 1)
        button = lab.get_by_role("button", name=attempt["label"], exact=True)
        button.click()
        assert positions(lab) == attempt["stops"]
        expect(button).to_have_attribute("aria-pressed", "true")
        expect(lab.locator(".lab-promise")).to_have_text(attempt["says"])

    move(lab, 0, 0 if positions(lab)[0] else 1)
    before, link = (positions(lab), lab.inner_text()), tab.url
    tab.goto(f"{address}about.html")
    tab.go_back()
    assert (positions(lab), lab.inner_text()) == before
    tab.goto(link.replace("?", "?nonsense=1&"))
    assert (positions(lab), lab.inner_text()) == before
    tab.goto(link.replace("=", "=nonsense"))
    assert positions(lab) == [dial["start"] for dial in data["dials"]]


@pytest.mark.parametrize("lesson", SCORE_LABS)
def test_a_held_out_row_can_be_reached_by_pointer_keyboard_and_touch(lesson, tab, address):
    tab.set_viewport_size({"width": 390, "height": 850})
    lab, data = open_lab(tab, address, lesson)
    foci, about = shown_at(data, positions(lab)).foci, lab.locator(".lab-about")
    chart, ring = lab.locator(".lab-panel > svg[tabindex]").first, lab.locator(".lab-ring")
    expect(about).to_contain_text(foci[0])
    place = {axis: float(ring.get_attribute(f"c{axis}")) for axis in "xy"}
    assert lab.locator(".lab-focus > :not(.lab-ring)").count()
    chart.press("ArrowRight")
    expect(about).to_have_text(f"Circled (2 of {len(foci)}): {foci[1]}")
    lab.get_by_role("button", name="Next").tap()
    expect(about).to_contain_text(f"({2 % len(foci) + 1} of")
    chart.hover(position=place)
    assert [float(ring.get_attribute(f"c{axis}")) for axis in "xy"] == pytest.approx(
        [*place.values()], abs=2
    )
    # No words of the picture are cut off at the lab's edge.
    edge = lab.bounding_box()
    for box in lab.locator(".lab-panel text").evaluate_all(
        "all => all.map(t => t.getBoundingClientRect().toJSON())"
    ):
        assert (
            not box["width"]
            or edge["x"] <= box["left"] <= box["right"] <= edge["x"] + edge["width"]
        )


def test_a_lab_with_three_dials_matches_a_new_run_of_its_lesson(tab, address):
    lesson = find_page("transfer").definitions()
    runs = replicate("lab", lesson.lab_experiment, "rmse", lesson.REPLICATES // 10, lesson.SEED)
    lab, _ = open_lab(tab, address, "transfer")
    lab.get_by_role("slider").press("End")
    lab.get_by_label("Heat stress").tap()
    expected = [runs.mean((2.4, "Heat stress", "Linear"), name).with_error for name in runs.styles]
    expect(lab.locator(".lab-value")).to_have_text(expected)


def test_noise_lab_matches_the_lesson_by_keyboard_touch_and_mouse(tab, address):
    lesson = find_page("noise").definitions()
    first, second = map(lesson.lab_data_set, np.random.default_rng(lesson.SEED).spawn(2))
    lab, _ = open_lab(tab, address, "noise")

    def check(data_set, scheme, k):
        accuracy = data_set[scheme]["accuracy"][k - 1]
        expect(lab.locator(".lab-value")).to_have_text(f"{accuracy:.0%}")
        expect(lab.locator(".lab-says").first).to_contain_text(f"{60 * accuracy:.0f} of 60 right")
        assert [marks.locator("path").count() for marks in lab.locator(".lab-marks").all()] == [
            20,
            k,
        ]

    slider = lab.get_by_role("slider")
    slider.press("Home")
    for k in range(1, 51):
        check(first, "leaky", k)
        slider.press("ArrowRight")
    lab.get_by_label("Inside each fold").tap()
    check(first, "leak_free", 50)
    lab.get_by_role("button", name="New noise").click()
    check(second, "leak_free", 50)
    slider.tap(position={"x": 2, "y": 15})
    check(second, "leak_free", 1)


def test_every_line_of_every_puzzle_gives_its_hint_or_the_answer(tab, address):
    puzzles = find_page("find-the-leak").definitions().PUZZLES
    lab, data = open_lab(tab, address, "find-the-leak")
    assert len(puzzles) == 12
    for at, puzzle in enumerate(puzzles):
        case = lab.locator(".quiz-case").nth(at)
        lines, answer = case.locator(".quiz-line"), case.locator(".quiz-answer")
        assert lines.all_text_contents() == [line.code for line in puzzle.lines]
        right = case.get_by_role("button", name="No leak")
        if puzzle.repairs:
            right.tap()
            expect(case.locator(".quiz-hint").last).to_contain_text("There is a leak")
        for number, line in enumerate(puzzle.lines):
            if line.repair:
                right = lines.nth(number)
                continue
            lines.nth(number).click()
            expect(case.locator(".quiz-hint").nth(number)).to_contain_text(line.hint)
        expect(answer).to_be_empty()
        right.press("Enter")
        expect(answer).to_contain_text(puzzle.verdict)
        expect(answer.locator("dd")).to_have_text([text for _, text in data["cases"][at]["scores"]])
    # Every wrong line was picked first.
    expect(lab).to_contain_text("Solved: 12 of 12. Right at the first try: 0.")
    for link in lab.locator(".quiz-tally a").all():
        assert tab.request.get(link.evaluate("link => link.href")).ok
    assert lab.locator(".quiz-tally a").count() == 12


def test_the_quiz_says_right_on_the_line_keeps_progress_and_starts_again(tab, address):
    tab.set_viewport_size({"width": 390, "height": 700})
    lab, _ = open_lab(tab, address, "find-the-leak")
    bats, fish = (lab.locator(".quiz-case").nth(at) for at in (0, 1))
    (line := bats.get_by_role("button", name="folds =")).tap()
    assert "Right" in line.evaluate("line => getComputedStyle(line, '::before').content")
    fish.locator(".quiz-line").first.tap()
    tab.reload()
    expect(bats.locator(".quiz-answer")).to_contain_text("dependent rows")
    fish.get_by_role("button", name="No leak").tap()
    expect(lab).to_contain_text("Solved: 2 of 12. Right at the first try: 1.")
    expect(lab.locator(".quiz-tally li")).to_have_text(["2. Fish condition: No leak"])
    lab.get_by_role("button", name="Start again").tap()
    tab.reload()
    expect(lab).to_contain_text("Solved: 0 of 12")
    expect(bats.locator(".quiz-answer")).to_be_empty()


def test_the_front_page_opens_with_the_noise_lab(tab, address):
    tab.goto(f"{address}index.html")
    says = tab.locator(".lab-says")

    def others():
        return int(re.search(r"others average (\d+)%", says.text_content())[1])

    assert others() > 75
    tab.get_by_label("Inside each fold").check()
    assert 42 < others() < 58


@pytest.mark.parametrize("line", ["model.fit(X, y)", "predicted = model.predict(X)"])
def test_either_line_of_a_leak_between_two_lines_is_right(line, tab, address):
    lab, _ = open_lab(tab, address, "find-the-leak")
    case = lab.locator(".quiz-case", has_text="Coral cover")
    case.get_by_role("button", name=line, exact=True).click()
    expect(case.locator(".quiz-answer")).to_contain_text("no test set")


@pytest.mark.parametrize("lesson", ALL_LABS)
def test_something_stands_in_without_javascript(lesson, browser, address):
    with browser.new_context(java_script_enabled=False) as context:
        tab = context.new_page()
        tab.goto(f"{address}tutorials/{lesson}.html")
        expect(tab.locator(".lab-fallback :is(img, pre)").first).to_be_visible()


@pytest.mark.parametrize("lesson", ALL_LABS)
def test_page_is_under_a_megabyte_compressed(lesson, tab, address, site):
    asked = set()
    tab.on("request", lambda request: asked.add(request.url.removeprefix(address).split("?")[0]))
    tab.goto(f"{address}tutorials/{lesson}.html")
    files = {site / name for name in asked if not name.startswith("data:")}
    files |= set(site.glob(f"tutorials/{lesson}_files/*/*.png"))
    assert sum(len(gzip.compress(path.read_bytes())) for path in files) < 1_000_000
