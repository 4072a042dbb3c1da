// Brings each plain loop and exercise to life. tools/lesson_page.py writes their HTML.

import { DownloadFailed, download } from "./download.js";
import { keepEdit, keptEdit } from "./edits.js";
import { runPython } from "./python.js";

let editorModule = null;
let running = null;

async function loadEditor() {
  const files = await download(["editor.js"]);
  return (editorModule ??= import(URL.createObjectURL(files["editor.js"])));
}

const megabytes = (bytes) => (bytes / 1e6).toFixed(1);

function failure(what) {
  return location.protocol === "file:"
    ? `${what} cannot load in a page that is opened as a file. Open the site through a web server.`
    : `${what} did not download. Check your connection, and try again.`;
}

function bringToLife(root) {
  const part = (name) => root.querySelector(`.live-${name}`);
  const [listing, output, says, meter] = ["listing", "output", "says", "progress"].map(part);
  const original = listing.querySelector("code").textContent;
  const built = output.textContent;
  const name = root.dataset.block;
  let editor = null;
  let kept = keptEdit(name);
  let stopper = null;
  const code = () => editor?.state.doc.toString() ?? kept ?? original;

  function say(message, state = "") {
    says.textContent = message;
    root.dataset.state = state;
    meter.hidden = true;
    if (state === "missing") says.append(" ", document.querySelector(".downloads a").cloneNode(true));
  }

  function progress(done, total) {
    if (meter.hidden) say(`Downloading Python, once only (${megabytes(total)} MB) …`, "busy");
    Object.assign(meter, { hidden: false, max: total, value: done });
  }

  function changed() {
    root.dataset.stale = "true";
    if (!stopper) say("");
    if (!keepEdit(name, code() === original ? null : code())) {
      say("This browser does not let the page keep your edits. Copy them before you leave.");
    }
  }

  async function edit() {
    try {
      const { createEditor } = await loadEditor();
      if (editor) return editor;
      const actions = { changed, run: () => run(), leave: () => part("run").focus() };
      const describedBy = (part("keys").id = `keys-${name}`);
      editor = createEditor(part("editor"), code(), { describedBy, ...actions });
      root.dataset.editing = "true";
    } catch {
      say(failure("The editor"), "error");
    }
    return editor;
  }

  async function editAt(line = 1, point = null) {
    if (!(await edit())) return;
    const { doc } = editor.state;
    const { to, from } = doc.line(Math.min(line, doc.lines));
    const clicked = point && editor.posAtCoords(point);
    editor.dispatch({ selection: { anchor: clicked && clicked >= from && clicked < to ? clicked : to } });
    editor.focus();
  }

  async function run(check = "") {
    running?.abort();
    const mine = (running = stopper = new AbortController());
    part("stop").disabled = false;
    output.textContent = "";
    delete root.dataset.stale;
    try {
      const { state, message } = await runPython(code(), check, {
        progress,
        status: (text) => say(text, "busy"),
        printed: (text) => output.append(text),
        signal: mine.signal,
      });
      say(message || (output.textContent ? "Done." : "Done. The code printed nothing."), state);
    } catch (error) {
      if (stopper !== mine) return;
      if (mine.signal.aborted) say("Stopped.", "stopped");
      else if (error instanceof DownloadFailed) say(failure("Python"), "error");
      else say("Python could not go on, perhaps for lack of memory. Run starts it afresh.", "error");
    }
    release();
  }

  function release() {
    if (document.activeElement === part("stop")) part("run").focus();
    part("stop").disabled = true;
    stopper = null;
  }

  function reset() {
    stopper?.abort();
    release();
    const undo = editor && code() !== original;
    if (undo) editor.dispatch({ changes: { from: 0, to: editor.state.doc.length, insert: original } });
    keepEdit(name, (kept = null));
    listing.querySelector("code").replaceWith(highlighted.cloneNode(true));
    output.textContent = built;
    delete root.dataset.stale;
    say(undo ? "The code is as it was at first. Undo in the editor brings your edits back." : "");
  }

  const highlighted = listing.querySelector("code").cloneNode(true);
  part("run").onclick = () => run();
  part("edit").onclick = () => {
    const lines = code().split("\n");
    editAt(1 + Math.max(0, lines.findIndex((line) => line.includes("# <- "))));
  };
  part("stop").onclick = () => stopper?.abort();
  part("reset").onclick = reset;
  if (root.dataset.check) part("check").onclick = () => run(root.dataset.check);
  listing.addEventListener("click", (event) => {
    if (!event.target.closest("pre") || !getSelection().isCollapsed) return;
    const lines = [...listing.querySelectorAll("code > span")];
    const line = lines.indexOf(event.target.closest("code > span"));
    editAt(1 + Math.max(0, line), { x: event.clientX + GUTTER, y: event.clientY });
  });

  if (kept !== null) {
    // Shown as plain text at once, so that the page never shows other code than Run would run.
    listing.querySelector("code").textContent = kept;
    output.textContent = "";
    say("These are your edits from last time. Reset brings back the original.");
    edit();
  }
}

// How far the line numbers push the text aside, in pixels.
const GUTTER = 22;

document.querySelectorAll("[data-block]").forEach(bringToLife);
