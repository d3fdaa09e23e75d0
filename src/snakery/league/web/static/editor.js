// The code editor, which is Ace, with a session for each of a bot's text files.

import { completerFor } from "./completion.js";
import { changedLines, fileOf, linesOf, sharedEnds } from "./differences.js";
import { languageOf } from "./languages.js";
import { followTheme } from "./theme.js";

const { ace } = window;
const THEMES = { light: "ace/theme/cloud_editor", dark: "ace/theme/cloud_editor_dark" };

function newSession(name, text) {
  const session = ace.createEditSession(text, `ace/mode/${languageOf(name)?.name ?? "text"}`);
  session.setOptions({ newLineMode: "unix", wrap: true, useWorker: false });
  return session;
}

/** Change only what differs, so that the cursor stays with its text. It is one step for Undo. */
function patch(session, text) {
  const [old, now] = [session.getValue(), text].map(linesOf);
  const at = (index) => session.doc.indexToPosition(index);
  session.markUndoGroup();
  for (const change of changedLines(old, now).reverse()) {
    const offset = old.slice(0, change.old[0]).join("").length;
    const [before, after] = [old.slice(...change.old).join(""), now.slice(...change.now).join("")];
    const [start, end] = sharedEnds(before, after);
    const range = ace.Range.fromPoints(at(offset + start), at(offset + before.length - end));
    session.replace(range, after.slice(start, after.length - end));
  }
  session.markUndoGroup();
}

/**
 * A bot is `{main, files}`. Each file has a `name`, and a `text` or else a `digest` and a `size`.
 * The "edit" event follows each change by the student, and "show" each change to the list of files.
 */
export class Editor extends EventTarget {
  /** The name of the file that is open. */
  opened;

  #ace;
  #bot;
  #sessions = new Map();
  #markers = [];
  #isShowing = false;

  constructor(element, commands, isHint) {
    super();
    this.#ace = ace.edit(element, {
      fontSize: "1rem",
      showPrintMargin: false,
      enableLiveAutocompletion: [completerFor(JSON.parse(element.dataset.completions))],
      enableKeyboardAccessibility: true,
      textInputAriaLabel: "Your code",
    });
    for (const [key, exec] of Object.entries(commands)) {
      const bindKey = { win: `Ctrl-${key}`, mac: `Command-${key}` };
      this.#ace.commands.addCommand({ name: key, bindKey, exec });
    }
    this.#ace.on("paste", (paste) => {
      if (isHint(paste.text)) paste.text = this.#linedUp(paste.text);
    });
    followTheme((isDark) => this.#ace.setTheme(isDark ? THEMES.dark : THEMES.light));
  }

  /** A hint's lines, indented as the code that they go above, which a beginner would not manage. */
  #linedUp(text) {
    const { row, column } = this.#ace.getCursorPosition();
    const below = this.#ace.session.getLines(row, this.#ace.session.getLength() - 1);
    if (!this.#ace.selection.isEmpty() || below[0].slice(0, column).trim()) return text;
    const [indent] = (below.find((line) => line.trim()) ?? below[0]).match(/^ */);
    const lines = text.trimEnd().split(/\r?\n/);
    this.#ace.moveCursorTo(row, 0);
    return lines.map((line) => indent + line).join("\n") + (below[0].trim() ? "\n" : "");
  }

  get bot() {
    const files = this.#bot.files.map((file) => {
      const text = this.#sessions.get(file.name)?.getValue().toWellFormed();
      return text === undefined ? file : { name: file.name, text };
    });
    return { main: this.#bot.main, files };
  }

  /** Hold these files from now on. That is no edit by the student. */
  show(bot) {
    const earlier = this.#sessions;
    [this.#bot, this.#sessions, this.#isShowing] = [bot, new Map(), true];
    for (const { name, text } of bot.files) {
      if (text === undefined) continue;
      const session = earlier.get(name) ?? this.#watched(newSession(name, text));
      patch(session, text);
      this.#sessions.set(name, session);
    }
    this.#isShowing = false;
    this.open(fileOf(bot, this.opened) ? this.opened : bot.main);
  }

  /** The student has added, renamed or deleted a file, or chosen another to play. */
  edit(bot, opened) {
    this.opened = opened;
    this.show(bot);
    this.dispatchEvent(new Event("edit"));
  }

  open(name) {
    this.opened = name;
    const session = this.#sessions.get(name);
    this.#ace.container.hidden = !session;
    if (session) this.#ace.setSession(session);
    this.#ace.resize();
    this.dispatchEvent(new Event("show"));
  }

  focus() {
    this.#ace.focus();
  }

  /** Mark the line of each fault, and go to the first. Return those that are in a text file. */
  mark(faults) {
    for (const [session, marker] of this.#markers.splice(0)) {
      session.removeMarker(marker);
      session.clearAnnotations();
    }
    const placed = faults.filter(({ file, line }) => line && this.#sessions.has(file));
    for (const { file, line, message } of placed) {
      const [session, row] = [this.#sessions.get(file), line - 1];
      session.setAnnotations([...session.getAnnotations(), { row, text: message, type: "error" }]);
      const range = new ace.Range(row, 0, row, Infinity);
      this.#markers.push([session, session.addMarker(range, "faulty-line", "fullLine")]);
    }
    if (placed.length) {
      this.open(placed[0].file);
      this.#ace.gotoLine(placed[0].line);
    }
    return placed;
  }

  #watched(session) {
    session.on("change", () => {
      this.mark([]);
      if (!this.#isShowing) this.dispatchEvent(new Event("edit"));
    });
    return session;
  }
}
