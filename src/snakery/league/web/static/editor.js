// The code editor, which is Ace.

import { followTheme } from "./theme.js";

const { ace } = window;
const THEMES = { light: "ace/theme/cloud_editor", dark: "ace/theme/cloud_editor_dark" };

/** Offer these names after `self.`, and nothing elsewhere. */
function afterSelf(words) {
  return {
    triggerCharacters: ["."],
    getCompletions(_editor, session, { row, column }, _prefix, offer) {
      const follows = /\bself\.\w*$/.test(session.getLine(row).slice(0, column));
      offer(null, follows ? words.map((value) => ({ value })) : []);
    },
  };
}

export class Editor {
  #ace;
  #markers = [];

  constructor(element, commands) {
    this.#ace = ace.edit(element, {
      value: JSON.parse(element.dataset.code),
      mode: "ace/mode/python",
      newLineMode: "unix",
      fontSize: "1rem",
      wrap: true,
      showPrintMargin: false,
      enableLiveAutocompletion: [afterSelf(element.dataset.words.split(" "))],
      enableKeyboardAccessibility: true,
      textInputAriaLabel: "Your code",
      useWorker: false,
    });
    for (const [key, exec] of Object.entries(commands)) {
      const bindKey = { win: `Ctrl-${key}`, mac: `Command-${key}` };
      this.#ace.commands.addCommand({ name: key, bindKey, exec });
    }
    followTheme((isDark) => this.#ace.setTheme(isDark ? THEMES.dark : THEMES.light));
    this.onChange(() => this.mark([]));
  }

  get code() {
    return this.#ace.getValue();
  }

  /** This is one step for Undo, so that what it replaces is not lost. */
  set code(text) {
    this.#ace.setValue(text, -1);
  }

  onChange(listener) {
    this.#ace.on("change", listener);
  }

  /** Each fault has a `line`, counted from 1, and a `text`. */
  mark(faults) {
    const { session } = this.#ace;
    for (const marker of this.#markers) session.removeMarker(marker);
    session.setAnnotations(
      faults.map(({ line, text }) => ({ row: line - 1, text, type: "error" })),
    );
    this.#markers = faults.map(({ line }) =>
      session.addMarker(new ace.Range(line - 1, 0, line - 1, Infinity), "faulty-line", "fullLine"),
    );
    if (faults.length) this.#ace.gotoLine(faults[0].line);
  }
}
