// The reader's edits, kept in their browser. docs/architecture.md gives the format.

const lesson = location.pathname.split("/").at(-1).replace(/\.html$/, "");
const key = (block) => `data-leakage-measured/1/code/${lesson}/${block}`;

// Both calls throw where the reader has forbidden storage, or it is full.
export function keptEdit(block) {
  try {
    return localStorage.getItem(key(block));
  } catch {
    return null;
  }
}

export function keepEdit(block, code) {
  try {
    code === null ? localStorage.removeItem(key(block)) : localStorage.setItem(key(block), code);
    return true;
  } catch {
    return false;
  }
}
