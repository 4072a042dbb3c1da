// The steps of tools/runtime.py that need Node: bundling, and compiling with Pyodide's own Python.

import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";
import { loadPyodide } from "pyodide";

const [step, outdir, argument] = process.argv.slice(2);
const common = { bundle: true, minify: true, outdir, logLevel: "warning" };
const pyodide = (name) => `node_modules/pyodide/${name}`;

if (step === "page") {
  buildSync({ ...common, entryPoints: ["blocks.js"], define: { SIZES: argument } });
} else {
  const { info } = JSON.parse(readFileSync(pyodide("pyodide-lock.json")));
  buildSync({
    ...common,
    entryPoints: ["editor.js", "worker.js"],
    format: "esm",
    external: ["node:*", "ws"],
    define: { LOCK_FILE: JSON.stringify({ info, packages: {} }) },
  });
  copyFileSync(pyodide("pyodide.asm.mjs"), `${outdir}/pyodide.asm.js`);
  copyFileSync(pyodide("pyodide.asm.wasm"), `${outdir}/pyodide.asm.wasm`);
  const python = await loadPyodide();
  python.mountNodeFS("/packages", argument);
  python.runPython(readFileSync("precompile.py", "utf-8"));
  writeFileSync(`${outdir}/python_stdlib.zip`, python.FS.readFile("/stdlib.zip"));
}
