// The large files, which tools/runtime.py has compressed so that no server need do it.

const FOLDER = new URL(".", document.currentScript.src);
// A connection that has gone quiet gives no error of its own.
const LONGEST_SILENCE = 30_000;
const finished = new Map();

export class DownloadFailed extends Error {}

export const address = (name) => new URL(name, FOLDER);

async function fetchOne(name, received, signal) {
  const silence = new AbortController();
  let timer;
  const wait = () => {
    clearTimeout(timer);
    timer = setTimeout(() => silence.abort(), LONGEST_SILENCE);
  };
  try {
    wait();
    const reply = await fetch(address(`${name}.gzip`), {
      signal: AbortSignal.any([signal, silence.signal]),
    });
    if (!reply.ok) throw new Error(`${name}: ${reply.status}`);
    const counter = new TransformStream({
      transform: (chunk, stream) => (wait(), received(chunk.length), stream.enqueue(chunk)),
    });
    const unpacked = reply.body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip"));
    const type = { wasm: "application/wasm", js: "text/javascript" }[name.split(".").at(-1)];
    finished.set(name, new Blob([await new Response(unpacked).arrayBuffer()], { type }));
  } finally {
    clearTimeout(timer);
  }
}

// Gives each file as a Blob. After a failure, only what is missing is fetched again.
export async function download(names, progress = () => {}, signal = new AbortController().signal) {
  const missing = names.filter((name) => !finished.has(name));
  // SIZES is filled in when this script is bundled.
  const total = missing.reduce((sum, name) => sum + SIZES[name], 0);
  const others = new AbortController();
  let done = 0;
  try {
    if (total) progress(0, total);
    const either = AbortSignal.any([signal, others.signal]);
    const received = (bytes) => either.aborted || progress((done += bytes), total);
    await Promise.all(missing.map((name) => fetchOne(name, received, either)));
  } catch (cause) {
    others.abort();
    signal.throwIfAborted();
    throw new DownloadFailed("", { cause });
  }
  return Object.fromEntries(names.map((name) => [name, finished.get(name)]));
}
