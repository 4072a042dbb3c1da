// One Python for the page, in a worker. Ending the worker is what stops an endless loop.

import { download } from "./download.js";

const FILES = ["worker.js", "pyodide.asm.js", "pyodide.asm.wasm", "python_stdlib.zip", "packages.tar"];
let idle = null;

// Sends one message, and waits for the worker's last word on it.
function ask(worker, message, signal, printed) {
  return new Promise((resolve, reject) => {
    const fail = (reason) => (worker.terminate(), reject(reason));
    const stop = () => fail(signal.reason);
    signal.addEventListener("abort", stop);
    worker.onerror = (event) => fail(new Error(event.message));
    worker.onmessage = ({ data }) => {
      if ("printed" in data) return printed(data.printed);
      signal.removeEventListener("abort", stop);
      "crashed" in data ? fail(new Error(data.crashed)) : resolve(data);
    };
    worker.postMessage(message);
  });
}

export async function runPython(code, check, { progress, status, printed, signal }) {
  let worker = idle;
  idle = null;
  if (!worker) {
    const files = await download(FILES, progress, signal);
    signal.throwIfAborted();
    status("Starting Python …");
    worker = new Worker(URL.createObjectURL(files["worker.js"]), { type: "module" });
    await ask(worker, { files }, signal);
  }
  status("Running …");
  const result = await ask(worker, { code, check }, signal, printed);
  idle = worker;
  return result;
}
