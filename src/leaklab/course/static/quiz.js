// Pick the leaking line. Python has already run every pipeline and its repair.

// For each puzzle that was tried, by name: { missed, solved }. docs/architecture.md has the format.
const PROGRESS = "data-leakage-measured/1/quiz";

// Both calls throw where the reader has forbidden storage. The quiz then lasts until a reload.
function keptProgress() {
  try {
    return { ...JSON.parse(localStorage.getItem(PROGRESS)) };
  } catch {
    return {};
  }
}

function keepProgress(progress) {
  try {
    localStorage.setItem(PROGRESS, JSON.stringify(progress));
  } catch {}
}

mount("quiz", (root, data) => {
  let progress = keptProgress();
  const puzzles = element("div");
  const tally = element("div", { class: "quiz-tally", role: "status" });
  const restart = element("button", { type: "button", class: "lab-button" }, "Start again");
  const ending = document.querySelector("#quarto-content") ? "html" : "ipynb";

  function record(item, change) {
    // Another tab may have solved other puzzles since this one was opened.
    progress = { ...progress, ...keptProgress(), [item.name]: { ...progress[item.name], ...change } };
    keepProgress(progress);
    count();
  }

  function count() {
    const having = (test) => data.cases.filter((item) => test(progress[item.name] ?? {}));
    const solved = having((tried) => tried.solved).length;
    const first = having((tried) => tried.solved && !tried.missed).length;
    const missed = having((tried) => tried.solved && tried.missed).map(({ title, verdict, lesson }) =>
      element("li", {}, `${title}: `, element("a", { href: `${lesson}.${ending}` }, verdict)),
    );
    const score = `Solved: ${solved} of ${data.cases.length}. Right at the first try: ${first}.`;
    tally.replaceChildren(element("p", { class: "lab-heading" }, score));
    if (missed.length) {
      tally.append(element("p", {}, "These took more than one try. Each links to its lesson."), element("ul", {}, ...missed));
    }
  }

  function answer({ verdict, why, lines, scores }) {
    const repairs = lines.filter((line) => line.repair).map((line) => line.repair);
    const pairs = scores.map(([label, value]) =>
      element("div", {}, element("dt", {}, label), element("dd", {}, value)),
    );
    return [
      element("p", {}, element("b", {}, `${verdict}. `), why),
      ...(repairs.length
        ? [element("p", {}, "The repair:"), element("div", { class: "quiz-repair" }, repairs.join("\n"))]
        : []),
      element("dl", {}, ...pairs),
      element("p", { class: "lab-key" }, data.key),
    ];
  }

  function puzzle(item) {
    const result = element("div", { class: "quiz-answer", role: "status" });
    const choices = [];

    function show(picked) {
      for (const { button, note, isRight } of choices) {
        note.textContent = "";
        button.classList.toggle("quiz-found", isRight && (picked.isRight || result.hasChildNodes()));
        button.removeAttribute("aria-current");
      }
      picked.note.textContent = picked.isRight ? "" : picked.hint;
      // On the line itself, since on a phone the answer below may be off the screen.
      if (picked.isRight) picked.button.setAttribute("aria-current", "true");
      if (picked.isRight) result.replaceChildren(...answer(item));
    }

    function choice(label, style, isRight, hint) {
      const button = element("button", { type: "button", class: style }, label);
      const own = { button, isRight, hint, note: element("div", { class: "quiz-hint", role: "status" }) };
      choices.push(own);
      button.addEventListener("click", () => {
        show(own);
        if (!progress[item.name]?.solved) record(item, isRight ? { solved: true } : { missed: true });
      });
      return element("div", {}, button, own.note);
    }

    const lines = item.lines.map(({ code, hint, repair }) =>
      choice(code, "quiz-line", Boolean(repair), `Not this line. ${hint}`),
    );
    const clean = item.lines.every((line) => !line.repair);
    const missed = "There is a leak. What does the test have that the intended use will not?";
    const noLeak = choice("No leak", "lab-button", clean, missed);
    if (progress[item.name]?.solved) show(choices.find((own) => own.isRight));
    return element(
      "section",
      { class: "quiz-case" },
      element("h3", { tabindex: -1 }, item.title),
      element("p", {}, item.story),
      element("p", {}, element("b", {}, "Intended use: "), item.use),
      element("div", { class: "quiz-code", role: "group", "aria-label": `Lines of ${item.title}` }, ...lines),
      noLeak,
      result,
    );
  }

  function start() {
    puzzles.replaceChildren(...data.cases.map(puzzle));
    count();
  }

  restart.addEventListener("click", () => {
    keepProgress((progress = {}));
    start();
    puzzles.querySelector("h3").focus();
  });
  start();
  root.append(puzzles, tally, restart);
  return () => {};
});
