// What every lab shares: SVG drawing, and taking the place of the still picture.

function element(tag, attributes = {}, ...children) {
  const drawn = ["svg", "g", "line", "rect", "path", "text", "circle", "image"].includes(tag);
  const node = drawn
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// Keyed by Matplotlib's marker codes, so that a score keeps the shape it has in figures.
const SHAPES = {
  "^": "m0,-4.2l4,7h-8z",
  v: "m0,4.2l4,-7h-8z",
  o: "m-3.3,0a3.3,3.3 0 1,0 6.6,0a3.3,3.3 0 1,0 -6.6,0",
  s: "m-3,-3h6v6h-6z",
  D: "m0,-4l4,4l-4,4l-4,-4z",
  P: "m-1.3,-4h2.6v2.7h2.7v2.6h-2.7v2.7h-2.6v-2.7h-2.7v-2.6h2.7z",
  X: "m-2,-4l2,2l2,-2l2,2l-2,2l2,2l-2,2l-2,-2l-2,2l-2,-2l2,-2l-2,-2z",
};

function marks(points, { shape, colour }, opacity = 0.6, size = 1) {
  const paths = points.map(([x, y]) =>
    element("path", { d: SHAPES[shape], transform: `translate(${x},${y}) scale(${size})` }),
  );
  return element("g", { class: "lab-marks", fill: colour, "fill-opacity": opacity }, ...paths);
}

// Spreads marks evenly across a row, and keeps each at the same height as a dial moves.
const scatter = (index) => ((index * 0.618034) % 1) - 0.5;

const scale = ([low, high], from, to) => (value) =>
  from + ((Math.min(high, Math.max(low, value)) - low) / (high - low)) * (to - from);

function axis({ ticks, title }, x, width, bands) {
  const bottom = bands.at(-1)[1];
  const label = (at, y, text) => element("text", { x: at, y, "text-anchor": "middle" }, text);
  const parts = ticks.flatMap(([value, text]) => [
    ...bands.map(([y1, y2]) =>
      element("line", { class: "lab-grid", x1: x(value), x2: x(value), y1, y2 }),
    ),
    label(x(value), bottom + 18, text),
  ]);
  return element("g", { class: "lab-axis" }, ...parts, label(width / 2, bottom + 40, title));
}

// Gives a changing sentence the room of its longest version, so that the dials below hold still.
const reserving = (node, texts) =>
  element("div", { class: "lab-reserved" }, node, ...texts.map((text) => element("p", { "aria-hidden": "true" }, text)));

const readout = () => element("p", { class: "lab-says", role: "status" });

// The drawing width. The view box lets a printed page scale what was drawn for the screen.
function fitWidth(...charts) {
  const width = charts[0].clientWidth || 320;
  for (const chart of charts) {
    chart.setAttribute("viewBox", `0 0 ${width} ${chart.getAttribute("height")}`);
  }
  return width;
}

// `build(root, data)` adds the view's elements and returns the function that draws it.
function mount(view, build) {
  for (const root of document.querySelectorAll(`.lab[data-view="${view}"]:not([data-ready])`)) {
    const data = JSON.parse(root.querySelector("script").textContent);
    root.dataset.ready = "true";
    root.querySelector(".lab-fallback").remove();
    const draw = build(root, data);
    let width = root.clientWidth;
    draw();
    new ResizeObserver(() => {
      if (root.clientWidth === width) return;
      width = root.clientWidth;
      requestAnimationFrame(draw);
    }).observe(root);
  }
}
