// Keeping the editor and the site's draft alike, whatever becomes of a request or of this tab.
// league/drafts.py is the other half.

import { merge } from "./differences.js";
import { ask } from "./server.js";
import { erase, keep, kept, keptNames, send } from "./unsent.js";

const PAUSE_SECONDS = 1.5;
const SYNC_SECONDS = 4;
const PATIENCE_SECONDS = 6;
const NOTHING_NEW = 204;

const randomName = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

/** It has a "change" event for `isSaved`, `problem` and `clash`, and "followed" for others' edits. */
export class Draft extends EventTarget {
  /** Whether the site's draft has all that was typed here. */
  isSaved = true;
  /** Why the site could not be reached the last time, if it could not. */
  problem = "";
  /** The site's draft, while it and this tab have both changed the files in its `names`. */
  clash = null;

  #editor;
  #tab = randomName();
  #isKept = true;
  /** What other tabs had not sent when this one opened. It takes each of those over in turn. */
  #left = keptNames();
  #writer = randomName();
  #serial = 0;
  /** The last of the site's drafts that the editor's text grew from. */
  #base;
  /** This names the editor's text. `#seen` has the stamps of those that it grew from. */
  #stamp;
  #seen;
  #timer;
  #running = Promise.resolve();
  #next;

  constructor(editor, draft) {
    super();
    this.#editor = editor;
    this.#follow(draft);
    editor.addEventListener("edit", () => this.#edited());
    if (this.#takeOver()) this.sync();
    setInterval(() => (document.hidden && this.isSaved) || this.sync(), 1000 * SYNC_SECONDS);
    for (const event of ["focus", "online"]) addEventListener(event, () => this.sync());
    document.addEventListener("visibilitychange", () => {
      // A tab that is closing cannot wait its turn.
      if (document.hidden && !this.isSaved) send(this.#unsent).catch(() => {});
      this.sync();
    });
    addEventListener("beforeunload", (event) => {
      if (!(this.isSaved || this.#isKept)) event.preventDefault();
    });
  }

  /** Send what was typed up to now, and fetch what others have. One exchange runs at a time. */
  sync() {
    this.#next ??= this.#running.then(() => {
      this.#next = null;
      this.#running = this.#exchange();
      return this.#running;
    });
    return this.#next;
  }

  /** Settle the clash for this tab's files. The site keeps those that they replace. */
  keepOwn() {
    this.#growFrom(this.clash, merge(this.#base, this.#editor.bot, this.clash.bot).bot);
    return this.sync();
  }

  /** Settle the clash for the site's files, once the site has set this tab's aside. */
  async keepOther() {
    const [stamp, shown] = [this.#stamp, this.clash?.names];
    await this.sync();
    if (!this.clash || this.problem || stamp !== this.#stamp) return;
    if (!this.clash.names.every((name) => shown?.includes(name))) return;
    [this.#writer, this.#seen] = [randomName(), {}]; // Nothing may grow from what was set aside.
    this.#growFrom(this.clash, merge(this.#base, this.clash.bot, this.#editor.bot).bot);
    await this.sync();
  }

  get #unsent() {
    return { bot: this.#editor.bot, stamp: this.#stamp, seen: this.#seen, base: this.#base };
  }

  async #exchange() {
    try {
      if (this.isSaved) await this.#fetch();
      while (!this.isSaved || this.#takeOver()) if (!(await this.#save())) break;
      this.problem = "";
    } catch (refusal) {
      this.problem = refusal.message;
    }
    this.dispatchEvent(new Event("change"));
  }

  async #fetch() {
    const known = new URLSearchParams({ known: this.#stamp });
    const answer = await ask(`/bot/draft?${known}`, { seconds: PATIENCE_SECONDS });
    if (answer.status !== NOTHING_NEW) this.#receive(await answer.json());
  }

  /** Return whether to go on at once. Keys that were pressed meanwhile wait for a pause. */
  async #save() {
    const sent = this.#unsent;
    const answer = await send(sent);
    const other = answer.status === NOTHING_NEW ? null : await answer.json();
    const isLatest = sent.stamp === this.#stamp;
    if (!other?.isSetAside) {
      [this.#base, this.clash] = [sent.bot, null];
      if (isLatest) this.#saved();
      else this.#keep();
    }
    if (other) this.#receive(other);
    return isLatest && !this.clash;
  }

  #receive(other) {
    if (this.isSaved) {
      this.#follow(other);
      this.dispatchEvent(new Event("followed"));
      return;
    }
    const [writer, serial] = other.stamp;
    if (serial <= this.#seen[writer]) return; // It is one of this tab's own earlier texts.
    const { bot, clashes } = merge(this.#base, this.#editor.bot, other.bot);
    if (clashes.length) this.clash = { ...other, names: clashes };
    else this.#growFrom(other, bot);
  }

  #follow({ bot, stamp }) {
    this.#editor.show(bot);
    [this.#base, this.#stamp, this.#seen] = [bot, stamp, Object.fromEntries([stamp])];
  }

  #growFrom(other, merged) {
    this.#editor.show(merged);
    [this.#base, this.clash] = [other.bot, null];
    this.#see(other.stamp);
    this.#edited();
  }

  #see([writer, serial]) {
    this.#seen[writer] = Math.max(serial, this.#seen[writer] ?? 0);
  }

  #edited() {
    this.#stamp = [this.#writer, ++this.#serial];
    this.#see(this.#stamp);
    this.#keep();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.isSaved || this.sync(), 1000 * PAUSE_SECONDS);
    this.dispatchEvent(new Event("change"));
  }

  #keep() {
    this.isSaved = false;
    this.#isKept = keep(this.#tab, this.#unsent);
  }

  #saved() {
    this.isSaved = true;
    this.#seen = Object.fromEntries([this.#stamp]);
    erase(this.#tab);
  }

  /** Carry on from the next text that a tab left unsent, and return whether there was one. */
  #takeOver() {
    while (this.#left.length) {
      const name = this.#left.pop();
      const unsent = kept(name);
      if (!unsent) continue;
      this.#editor.show(unsent.bot);
      [this.#base, this.#stamp, this.#seen] = [unsent.base, unsent.stamp, unsent.seen];
      this.#writer = randomName(); // This text did not grow from what this tab wrote before.
      this.#keep();
      if (this.#isKept) erase(name);
      return true;
    }
    return false;
  }
}
