// Accuracy on pure noise, and the chance correlations behind it.

mount("noise", (root, data) => {
  const OTHERS = Math.min(20, data.sets.length - 1);
  const dials = dialPanel(data.dials, data.tries, draw);
  const again = element("button", { class: "lab-button", type: "button" }, "New noise");
  const score = element("svg", { role: "img", height: 178 });
  const why = element("svg", { role: "img", height: 290 });
  const says = readout();
  const explains = element("p", { class: "lab-says" });
  let current = 0;
  again.addEventListener("click", () => {
    current = (current + 1) % data.sets.length;
    draw();
  });
  root.append(
    ...dials.nodes,
    score,
    says,
    again,
  );
  const heading = element("p", { class: "lab-heading" }, "Why: every column's correlation with the response");
  if (data.explained) root.append(heading, why, explains);

  const text = (x, y, words, more = {}) => element("text", { x, y, ...more }, words);
  const percent = (correct) => `${Math.round((100 * correct) / data.samples)}%`;

  function drawScore(width, scheme, correct, others) {
    const x = scale([0, data.samples], 12, width - 18);
    const ticks = [0, 1, 2, 3, 4].map((n) => [(n * data.samples) / 4, `${25 * n}%`]);
    const coin = x(data.samples / 2);
    const bar = { x: x(0), y: 30, width: x(correct) - x(0), height: 26, fill: scheme.colour };
    score.replaceChildren(
      axis({ ticks, title: "Cross-validated accuracy" }, x, width, [[26, 60], [88, 130]]),
      text(0, 20, "This data set", { class: "lab-name" }),
      text(width, 20, percent(correct), { class: "lab-value", "text-anchor": "end" }),
      element("rect", bar),
      text(0, 82, `${OTHERS} others`, { class: "lab-name" }),
      marks(others.map((other, n) => [x(other), 109 + scatter(n) * 32]), scheme, 0.85),
      element("line", { class: "lab-rule", x1: coin, x2: coin, y1: 24, y2: 130 }),
      text(coin, 20, "coin flip", { "text-anchor": "middle" }),
    );
    score.setAttribute("aria-label", `This data set scores ${percent(correct)}; a coin, 50%.`);
  }

  function drawWhy(width, scheme, set, picked) {
    const x = scale([-65, 65], 58, width - 6);
    const y = scale([-100, 100], 240, 6);
    const at = (column) => [x(set.training[column]), y(set.heldOut[column])];
    const ticks = [[-50, "−0.5"], [0, "0"], [50, "0.5"]];
    const shade = (left, top) =>
      element("rect", { class: "lab-shade", x: left, y: top, width: x(65) - x(0), height: 117 });
    const cloud = set.training.map((_, column) => `M${at(column)}h0`).join("");
    why.replaceChildren(
      shade(x(0), y(100)),
      shade(x(-65), y(0)),
      axis({ ticks, title: "In the training rows of fold 1" }, x, width + 52, [[6, 240]]),
      ...ticks.map(([value, label]) => text(52, y(value) + 5, label, { "text-anchor": "end" })),
      text(-123, 12, "In its held-out rows", { transform: "rotate(-90)", "text-anchor": "middle" }),
      element("path", { class: "lab-cloud", d: cloud }),
      marks(picked.map(at), scheme, 1, 1.4),
    );
  }

  function draw() {
    const [k, mode] = [Number(data.dials[0].stops[dials.stops[0]]), dials.stops[1]];
    const result = (offset) => data.sets[(current + offset) % data.sets.length].schemes[mode];
    const correct = result(0).correct[k - 1];
    const others = Array.from({ length: OTHERS }, (_, n) => result(n + 1).correct[k - 1]);
    const width = fitWidth(score, why);
    drawScore(width, data.schemes[mode], correct, others);
    const mean = others.reduce((sum, other) => sum + other) / OTHERS;
    says.textContent =
      `Data set ${current + 1} of ${data.sets.length}: with ${k} ${k > 1 ? "columns" : "column"} ` +
      `picked ${data.dials[1].stops[mode].toLowerCase()}, the model gets ${correct} of ${data.samples} ` +
      `right, or ${percent(correct)}. One data set can be lucky or unlucky: the ${OTHERS} others ` +
      `average ${percent(mean)}.`;
    if (!data.explained) return;
    drawWhy(width, data.schemes[mode], data.sets[current], result(0).picked.slice(0, k));
    explains.textContent =
      "Each dot is a column, and the picked ones are marked. In the shaded corners, a column " +
      "points the same way in the training and the held-out rows, and so helps the score. " +
      `Picked columns there: ${result(0).agree[k - 1]} of ${k}.`;
    why.setAttribute("aria-label", explains.textContent);
  }
  return draw;
});
