// A picture of one data set, and under it a row of marks for each scheme's scores on many.

mount("scores", (root, data) => {
  const ROW = 64;
  const dials = dialPanel(data.dials, data.tries, draw);
  const picture = data.picture && pictureView(data.picture, data.focus);
  const chart = element("svg", { class: "lab-strip", role: "img", height: data.schemes.length * ROW + 48 });
  const says = readout();
  root.append(
    ...dials.nodes,
    ...(picture ? [...picture.nodes, element("p", { class: "lab-heading" }, "The scores of many data sets")] : []),
    chart,
    says,
    element("p", { class: "lab-key" }, data.key),
  );

  function draw() {
    const index = dials.stops.reduce((before, stop, at) => before * data.dials[at].stops.length + stop, 0);
    picture?.draw(index);
    // The last dial, if there is a picture, is its switch, which the scores do not depend on.
    const position = data.positions[Math.floor(index / (picture ? data.dials.at(-1).stops.length : 1))];
    const width = fitWidth(chart);
    const x = scale(data.axis.limits, 12, width - 12);
    const bands = data.schemes.map((_, at) => [at * ROW + 26, (at + 1) * ROW]);
    const rows = position.rows.flatMap(({ dots, mean, se, text }, at) => {
      const [top, bottom] = bands[at];
      const scheme = data.schemes[at];
      const [left, right] = [x(mean - se), x(mean + se)];
      return [
        element("text", { class: "lab-name", x: 0, y: top - 6 }, scheme.label),
        element("text", { class: "lab-value", x: width, y: top - 6, "text-anchor": "end" }, text),
        marks(dots.map((dot, n) => [x(dot), (top + bottom) / 2 + scatter(n) * 28]), scheme),
        element("rect", { class: "lab-mean", x: left, width: right - left, y: top, height: bottom - top }),
      ];
    });
    chart.replaceChildren(axis(data.axis, x, width, bands), ...rows);
    const means = position.rows.map((row, at) => `${data.schemes[at].label} ${row.text}`);
    chart.setAttribute("aria-label", `${data.axis.title}: ${means.join("; ")}`);
    says.textContent = position.says;
  }
  return draw;
});
