// A CodeMirror editor for Python. Its colours are those of site.css.
import { indentWithTab } from "@codemirror/commands";
import { python } from "@codemirror/lang-python";
import { HighlightStyle, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { Prec } from "@codemirror/state";
import { keymap } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { EditorView, basicSetup } from "codemirror";

const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.bool, tags.null], color: "var(--keyword)" },
  { tag: tags.string, color: "var(--string)" },
  { tag: tags.comment, color: "var(--soft)", fontStyle: "italic" },
  { tag: [tags.number, tags.meta], color: "var(--number)" },
  { tag: [tags.function(tags.definition(tags.variableName)), tags.className], color: "var(--accent)", fontWeight: "600" },
]);

export class Editor {
  constructor(parent, name, text, onChange) {
    const extensions = [
      Prec.highest(keymap.of([{ key: "Mod-Enter", run: () => true }])), // the page's key for Check
      basicSetup,
      python(),
      indentUnit.of("    "),
      keymap.of([indentWithTab]),
      syntaxHighlighting(colours),
      EditorView.contentAttributes.of({ "aria-label": name }),
      EditorView.updateListener.of((update) => update.docChanged && onChange()),
    ];
    this.view = new EditorView({ parent, doc: text, extensions });
  }

  get text() {
    return this.view.state.doc.toString();
  }

  /** Undo brings the old text back. */
  set text(text) {
    const { doc, selection } = this.view.state;
    const insert = this.view.state.toText(text);
    const anchor = Math.min(selection.main.head, insert.length);
    this.view.dispatch({ changes: { from: 0, to: doc.length, insert }, selection: { anchor } });
  }

  goTo(number, where = "center") {
    const { doc } = this.view.state;
    const line = doc.line(Math.min(Math.max(number, 1), doc.lines));
    const anchor = line.from + line.text.search(/\S|$/);
    this.view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(line.from, { y: where }) });
  }
}
