// Draws the panels and marks of course/marks.py. Python has placed them, in thousandths.

const DASHES = { dashed: "5 3", dotted: "1.5 3.5" };

function drawMark(look, style, [x, y, xEnd, yEnd]) {
  const stroke = {
    fill: "none", stroke: style.colour, "stroke-width": 1.8 * look.size, "stroke-opacity": look.opacity,
    "stroke-dasharray": DASHES[style.linetype] ?? "none", "stroke-linejoin": "round",
  };
  const path = (attributes, part) =>
    element("path", { ...attributes, d: x.map((_, n) => (x[n] === null || y[n] === null ? "" : part(n))).join("") });
  switch (look.kind) {
    case "Points":
      return marks(x.flatMap((at, n) => (at === null || y[n] === null ? [] : [[at, y[n]]])), style, 0.9 * look.opacity, look.size);
    case "Line":
      return path(stroke, (n) => `${n && x[n - 1] !== null && y[n - 1] !== null ? "L" : "M"}${x[n]},${y[n]}`);
    case "Links":
      return path(stroke, (n) => `M${x[n]},${y[n]}L${xEnd[n]},${yEnd[n]}`);
    case "Boxes":
      return path({ fill: style.colour, "fill-opacity": 0.7 * look.opacity }, (n) => `M${x[n]},${y[n]}H${xEnd[n]}V${yEnd[n]}H${x[n]}z`);
    case "Words":
      return element("text", { class: "lab-words", x: x[0], y: y[0] + 5, "text-anchor": look.anchor }, look.text);
    case "Raster":
      return element("image", { href: look.image, x: x[0], y: y[1], width: x[1] - x[0], height: y[0] - y[1], preserveAspectRatio: "none", opacity: look.opacity });
  }
}

function keyEntry(look, style) {
  const sample = { Points: [[9], [7]], Boxes: [[3], [1], [15], [13]], Links: [[0], [7], [18], [7]] };
  const kind = { Line: "Links", Raster: "Boxes" }[look.kind] ?? look.kind;
  const swatch = element("svg", { width: 18, height: 14, "aria-hidden": "true" });
  swatch.append(drawMark({ ...look, kind, size: Math.min(1.3, Math.max(look.size, 0.9)) }, style, sample[kind]));
  return element("span", {}, swatch, look.label);
}

function drawFrame({ x, y, height, square }, room) {
  const left = 4 + (y.title ? 20 : 0) + 7.2 * Math.max(0, ...y.ticks.map(([, text]) => text.length + 0.7));
  const width = square ? Math.min(room - left - 6, 340) : room - left - 10;
  const bottom = 4 + (square ? width : height);
  const across = (at) => (at === null ? null : +(left + (at * width) / 1000).toFixed(1));
  const up = (at) => (at === null ? null : +(bottom - (at * (bottom - 4)) / 1000).toFixed(1));
  const text = (words, attributes) => element("text", { "text-anchor": "middle", ...attributes }, words);
  const below = bottom + (x.ticks.length ? 18 : 0);
  const box = { x: left, y: 4, width, height: bottom - 4 };
  const parts = [
    element("rect", { class: "lab-frame", ...box }),
    ...x.ticks.flatMap(([at, words]) => [
      element("line", { class: "lab-grid", x1: across(at), x2: across(at), y1: bottom, y2: bottom + 4 }),
      text(words, { x: across(at), y: below }),
    ]),
    ...y.ticks.map(([at, words]) => text(words, { x: left - 5, y: up(at) + 5, "text-anchor": "end" })),
    text(x.title, { x: left + width / 2, y: below + 19 }),
    text(y.title, { x: -(bottom + 4) / 2, y: 13, transform: "rotate(-90)" }),
  ];
  return { parts, box, across, up, height: below + (x.title ? 26 : 6) };
}

function pictureView({ pool, roles, pictures }, noun) {
  const panels = pictures[0].panels.map(() => ({
    title: element("p", { class: "lab-title" }),
    key: element("p", { class: "lab-legend" }),
    chart: element("svg", { role: "img" }),
  }));
  const says = element("p", { class: "lab-shows" });
  const about = element("p", { class: "lab-about", role: "status" });
  const step = (label, symbol, by) => {
    const button = element("button", { type: "button", class: "lab-button", "aria-label": label }, symbol);
    button.addEventListener("click", () => choose(chosen + by));
    return button;
  };
  const stepper = element("div", { class: "lab-stepper" }, step(`Previous ${noun}`, "‹", -1), step(`Next ${noun}`, "›", 1), about);
  let foci = [];
  let chosen = 0;

  function choose(index) {
    chosen = (index + foci.length) % foci.length || 0;
    for (const panel of panels) panel.overlay.replaceChildren();
    const focus = foci[chosen];
    if (!focus) return;
    const ring = element("circle", { class: "lab-ring", cx: focus.x, cy: focus.y, r: 9 });
    focus.panel.overlay.append(...focus.marks.map(focus.panel.drawn), ring);
    about.replaceChildren(element("b", {}, `Circled (${chosen + 1} of ${foci.length}): `), focus.says);
  }

  for (const panel of panels) {
    const point = (event) => {
      const { left, top } = panel.chart.getBoundingClientRect();
      const far = (focus) => (focus.panel === panel ? Math.hypot(left + focus.x - event.clientX, top + focus.y - event.clientY) : Infinity);
      const distances = foci.map(far);
      const nearest = distances.indexOf(Math.min(...distances));
      if (distances[nearest] < 40 && nearest !== chosen) choose(nearest);
    };
    panel.chart.addEventListener("mousemove", point);
    panel.chart.addEventListener("click", point);
    panel.chart.addEventListener("keydown", (event) => {
      const by = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
      if (by) event.preventDefault(), choose(chosen + by);
    });
  }

  function drawPanel(panel, given, room) {
    const frame = pool[given.frame];
    const { parts, box, across, up, height } = drawFrame(frame, room);
    panel.drawn = (mark) => {
      const [look, ...places] = pool[mark];
      const pixels = places.map((values, n) => values.map(n % 2 ? up : across));
      return drawMark(pool[look], roles[pool[look].role], pixels);
    };
    // An inner picture hides whatever strays outside the axes.
    const inside = element("svg", { ...box, class: "lab-inside", viewBox: Object.values(box).join(" ") });
    inside.append(...given.marks.map(panel.drawn), (panel.overlay = element("g", { class: "lab-focus" })));
    panel.chart.replaceChildren(...parts, inside);
    const own = pool[given.foci];
    Object.entries({ height, viewBox: `0 0 ${room} ${height}`, "aria-label": frame.title })
      .forEach(([name, value]) => panel.chart.setAttribute(name, value));
    if (own.length) panel.chart.setAttribute("tabindex", 0);
    panel.title.textContent = frame.title;
    const looks = [...given.marks, ...own.flatMap((focus) => focus[3])].map((mark) => pool[pool[mark][0]]);
    const named = new Map(looks.filter((look) => look.label).map((look) => [look.label, look]));
    panel.key.replaceChildren(...[...named.values()].map((look) => keyEntry(look, roles[look.role])));
    return own.map(([x, y, says, marks]) => ({ panel, x: across(x), y: up(y), says, marks }));
  }

  function draw(index) {
    const rooms = panels.map((panel) => panel.chart.clientWidth || 320);
    const before = foci.length;
    foci = panels.flatMap((panel, at) => drawPanel(panel, pictures[index].panels[at], rooms[at]));
    says.textContent = pictures[index].says;
    stepper.hidden = !foci.length;
    choose(foci.length === before ? chosen : 0);
  }

  const boxes = panels.map(({ title, key, chart }) => element("div", { class: "lab-panel" }, title, key, chart));
  // Where panels are stacked, the words about a row stay next to the panel that circles it.
  boxes.splice(1 + Math.max(0, pictures[0].panels.findIndex((panel) => pool[panel.foci].length)), 0, stepper);
  const grid = element("div", { class: "lab-panels", "data-panels": panels.length }, ...boxes);
  return { nodes: [element("div", { class: "lab-picture" }, grid), says], draw };
}
