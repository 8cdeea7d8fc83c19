// The learner's files: an editor for each, stored on every change.
import { Editor } from "./editor.js";

export class Work {
  /** `stubs` has each file as it is handed out, the main one first. */
  constructor(stubs, store, lab, parent, onChange) {
    Object.assign(this, { stubs, store, lab, editors: {}, begunFrom: {}, unsaved: new Set() });
    for (const [name, stub] of Object.entries(stubs)) {
      const kept = store.get(this.key(name));
      const { text, stub: begunFrom } = kept && kept.text !== kept.stub ? kept : { text: stub, stub };
      this.begunFrom[name] = begunFrom;
      this.editors[name] = new Editor(parent, name, text, () => {
        if (!this.following) this.save(name);
        onChange();
      });
      store.watch(this.key(name), (theirs) => this.follow(name, theirs));
    }
    this.main = Object.keys(stubs)[0];
    addEventListener("beforeunload", (event) => this.unsaved.size && event.preventDefault());
  }

  key(name) {
    return `${this.lab}/${name}`;
  }

  get files() {
    return Object.fromEntries(Object.entries(this.editors).map(([name, editor]) => [name, editor.text]));
  }

  save(name) {
    const stored = this.store.set(this.key(name), { text: this.editors[name].text, stub: this.begunFrom[name] });
    this.unsaved[stored ? "delete" : "add"](name);
  }

  follow(name, { text, stub }) {
    this.begunFrom[name] = stub;
    this.following = true;
    if (text !== this.editors[name].text) this.editors[name].text = text;
    this.following = false;
  }

  show(name) {
    for (const [each, editor] of Object.entries(this.editors)) {
      editor.view.dom.style.setProperty("display", each === name ? "flex" : "none", "important");
    }
    this.shown = name;
    return this.editors[name];
  }

  /** The file and the line that define a task. */
  find(task) {
    for (const [name, text] of Object.entries(this.files)) {
      const defines = (line) => line.match(/^\s*(?:async\s+)?(?:def|class)\s+([^\s(:]+)/)?.[1] === task;
      const index = text.split("\n").findIndex(defines);
      if (index >= 0) return [name, index + 1];
    }
    return null;
  }

  /** Carry a new export's changes into the files that were begun from an older one. */
  async *update(grader) {
    for (const [name, editor] of Object.entries(this.editors)) {
      const own = editor.text;
      if (this.begunFrom[name] === this.stubs[name]) continue;
      const reply = await grader.ask("update", { old: this.begunFrom[name], new: this.stubs[name], own });
      if (editor.text !== own) continue; // the learner is typing, so it waits for the next visit
      if (!reply.problem) {
        this.store.set(`${this.key(name)} before its update`, { text: own, stub: this.begunFrom[name] });
        this.begunFrom[name] = this.stubs[name];
        editor.text = reply.text;
      }
      yield reply;
    }
  }
}
