// Starts Pyodide from files that the page has already downloaded, and runs code in it.

import { loadPyodide } from "pyodide";

let run;

async function start(files) {
  // Pyodide asks for its parts by name. Nothing in this worker needs the network.
  self.fetch = async (url) => new Response(files[String(url).split("/").at(-1)]);
  const engine = await import(URL.createObjectURL(files["pyodide.asm.js"]));
  const python = await loadPyodide({
    indexURL: `${location.origin}/`,
    createPyodideModule: engine.default,
    lockFileContents: LOCK_FILE,
    jsglobals: {},
  });
  const extractDir = python.runPython("import site; site.getsitepackages()[0]");
  python.unpackArchive(await files["packages.tar"].arrayBuffer(), "tar", { extractDir });
  run = python.pyimport("course.live").run;
  return {};
}

function execute({ code, check }) {
  const result = run(code, check, (printed) => postMessage({ printed }));
  const plain = result.toJs({ dict_converter: Object.fromEntries });
  result.destroy();
  return plain;
}

onmessage = async ({ data }) => {
  try {
    postMessage(data.files ? await start(data.files) : execute(data));
  } catch (error) {
    postMessage({ crashed: String(error) });
  }
};
