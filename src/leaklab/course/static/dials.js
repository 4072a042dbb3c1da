// A lab's controls: its dials, the things to try, and their place in the page's address.

// A browser that refilled the controls after Back would put them out of step with the drawing.
const UNREMEMBERED = { autocomplete: "off" };

function slider({ label, stops }) {
  const range = { type: "range", min: 0, max: stops.length - 1, step: 1 };
  const input = element("input", { ...range, ...UNREMEMBERED, "aria-label": label });
  const shown = element("b", { "aria-hidden": "true" });
  return {
    node: element("label", { class: "lab-dial" }, element("span", {}, label, shown), input),
    read: () => Number(input.value),
    show(stop) {
      input.value = stop;
      shown.textContent = stops[stop];
      input.setAttribute("aria-valuetext", stops[stop]);
    },
  };
}

function radios({ label, stops }) {
  const name = `lab-${Math.random()}`;
  const inputs = stops.map(() => element("input", { type: "radio", name, ...UNREMEMBERED }));
  const choices = inputs.map((input, index) => element("label", {}, input, stops[index]));
  return {
    node: element("fieldset", { class: "lab-dial" }, element("legend", {}, label), ...choices),
    read: () => inputs.findIndex((input) => input.checked),
    show: (stop) => (inputs[stop].checked = true),
  };
}

const slug = (text) => text.toLowerCase().replace("−", "-").replace(/[(),%']/g, "").trim().replace(/ +/g, "-");

// `stops` has each dial's position. `changed` is called whenever the reader moves one.
function dialPanel(dials, tries, changed) {
  // In Jupyter, the address belongs to the notebook.
  const ownsAddress = Boolean(document.querySelector("#quarto-content"));
  const asked = new URLSearchParams(ownsAddress ? location.search : "");
  const stops = dials.map(({ label, stops, start }) => {
    const stop = stops.map(slug).indexOf(asked.get(slug(label)));
    return stop < 0 ? start : stop;
  });
  const controls = dials.map((dial) => (dial.buttons ? radios : slider)(dial));
  const promise = element("p", { class: "lab-promise", role: "status" });
  const chips = tries.map(({ label }) => element("button", { type: "button", class: "lab-try" }, label));

  function show() {
    controls.forEach((control, at) => control.show(stops[at]));
    const tried = tries.findIndex((attempt) => String(attempt.stops) === String(stops));
    chips.forEach((chip, at) => chip.setAttribute("aria-pressed", at === tried));
    promise.textContent = tries[tried]?.says ?? "Press a button above, or move the dials yourself.";
  }

  function move(to) {
    stops.splice(0, stops.length, ...to);
    show();
    changed();
  }

  function remember() {
    if (!ownsAddress) return;
    const address = new URL(location.href);
    dials.forEach((dial, at) => address.searchParams.set(slug(dial.label), slug(dial.stops[stops[at]])));
    history.replaceState(history.state, "", address);
  }

  const node = element("div", { class: "lab-dials" }, ...controls.map((control) => control.node));
  node.addEventListener("input", () => move(controls.map((control) => control.read())));
  node.addEventListener("change", remember);
  chips.forEach((chip, at) => chip.addEventListener("click", () => (move(tries[at].stops), remember())));
  const group = { class: "lab-tries", role: "group", "aria-label": "Things to try" };
  const suggestions = tries.length ? [element("div", group, element("b", {}, "Try"), ...chips)] : [];
  show();
  const nodes = tries.length ? [...suggestions, reserving(promise, tries.map((t) => t.says)), node] : [node];
  return { nodes, stops };
}
