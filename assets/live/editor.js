// The editor, which is fetched only when the reader first edits.

import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import {
  HighlightStyle, bracketMatching, indentOnInput, indentUnit, syntaxHighlighting,
} from "@codemirror/language";
import { Decoration, EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";

// The classes of Quarto's own highlighting, so that one stylesheet colours both.
const COLOURS = HighlightStyle.define([
  { tag: tags.comment, class: "co" },
  { tag: tags.keyword, class: "kw" },
  { tag: [tags.string, tags.number, tags.bool, tags.null], class: "st" },
]);

// The marked lines, and the indent that a wrapped line hangs from.
const markedLines = EditorView.decorations.compute(["doc"], ({ doc }) => {
  const marks = [];
  for (let number = 1; number <= doc.lines; number++) {
    const line = doc.line(number);
    const mark = line.text.match(/# <- (leak|repair|change)/);
    const attributes = { style: `--indent:${line.text.search(/\S|$/)}ch` };
    marks.push(Decoration.line({ attributes, class: mark ? `line-${mark[1]}` : "" }).range(line.from));
  }
  return Decoration.set(marks);
});

export function createEditor(parent, code, { describedBy, changed, run, leave }) {
  const key = (name, action) => ({ key: name, run: () => (action(), true) });
  return new EditorView({
    parent,
    doc: code,
    extensions: [
      keymap.of([
        key("Mod-Enter", run), key("Shift-Enter", run), key("Escape", leave),
        indentWithTab, ...defaultKeymap, ...historyKeymap,
      ]),
      pythonLanguage, syntaxHighlighting(COLOURS), markedLines, bracketMatching(),
      indentUnit.of("    "), indentOnInput(), history(), lineNumbers(), EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Python code", "aria-describedby": describedBy }),
      EditorView.updateListener.of((update) => update.docChanged && changed()),
    ],
  });
}
