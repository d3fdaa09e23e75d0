// Saving what is typed. Until the site has it, this tab keeps it too, so a reload loses nothing.

import { post } from "./server.js";

const PAUSE_SECONDS = 1.5;
const RETRY_SECONDS = 5;
const CHANGED_ELSEWHERE = 412;
const TAKEN_OVER =
  "You changed the draft in another tab or on another computer, and that is what you see now. " +
  "Undo brings back the text of this tab.";

export class Draft {
  #editor;
  #label;
  #show;
  #key = `draft of ${document.body.dataset.player}`;
  /** This names the draft that the site had when it last answered. */
  #stamp;
  #sent;
  #timer;
  #saving;

  /** `show(files, message)` puts a draft in the editor. */
  constructor(editor, stamp, label, show) {
    this.#editor = editor;
    this.#label = label;
    this.#show = show;
    const unsaved = JSON.parse(sessionStorage.getItem(this.#key));
    this.#stamp = unsaved?.stamp ?? stamp;
    this.#sent = unsaved?.sent;
    editor.onChange(() => {
      this.#keep();
      this.#saveIn(PAUSE_SECONDS, "");
    });
    if (unsaved) editor.code = unsaved.code;
    document.addEventListener("visibilitychange", () => this.save({ keepalive: document.hidden }));
  }

  /** Once this is done, no earlier text is on its way to the site. It gives any refusal. */
  async save(options) {
    clearTimeout(this.#timer);
    if (this.#saving) await this.#saving;
    if (sessionStorage.getItem(this.#key) === null) return;
    const { code } = this.#editor;
    this.#saving = this.send("/bot/draft", { code }, options).then(
      () => this.#saved(code),
      (refusal) => {
        const isShown = refusal.message === TAKEN_OVER;
        if (!isShown) this.#saveIn(RETRY_SECONDS, `Not saved. ${refusal.message}`);
        return refusal;
      },
    );
    const refusal = await this.#saving;
    this.#saving = null;
    return refusal;
  }

  /** Post something that replaces the draft, unless another tab has replaced it first. */
  async send(path, fields, options) {
    const earlier = this.#sent;
    this.#sent = fields.code;
    try {
      return this.#note(await post(path, { ...fields, stamp: this.#stamp }, options));
    } catch (refusal) {
      if (this.#note(refusal.cause)?.status !== CHANGED_ELSEWHERE) throw refusal;
      const files = JSON.parse(refusal.message);
      // This tab saved that itself, and the answer was lost.
      if (files.code === earlier) return this.send(path, fields, options);
      this.#show(files, TAKEN_OVER);
      throw new Error(TAKEN_OVER);
    }
  }

  #note(response) {
    this.#stamp = response?.headers.get("X-Draft") ?? this.#stamp;
    if (sessionStorage.getItem(this.#key) !== null) this.#keep();
    return response;
  }

  #keep() {
    const unsaved = { code: this.#editor.code, stamp: this.#stamp, sent: this.#sent };
    sessionStorage.setItem(this.#key, JSON.stringify(unsaved));
  }

  #saved(code) {
    if (code !== this.#editor.code) return;
    sessionStorage.removeItem(this.#key);
    this.#label.textContent = "Draft saved";
  }

  #saveIn(seconds, text) {
    this.#label.textContent = text;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.save(), 1000 * seconds);
  }
}
