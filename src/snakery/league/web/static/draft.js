// Saving what is typed. Until the site has it, this tab keeps it too, so a reload loses nothing.

import { post } from "./server.js";

const PAUSE_SECONDS = 1.5;
const RETRY_SECONDS = 5;

export class Draft {
  #editor;
  #label;
  #key = `draft of ${document.body.dataset.player}`;
  #timer;
  #saving;

  constructor(editor, label) {
    this.#editor = editor;
    this.#label = label;
    editor.onChange(() => {
      sessionStorage.setItem(this.#key, editor.code);
      this.#saveIn(PAUSE_SECONDS, "");
    });
    const unsaved = sessionStorage.getItem(this.#key);
    if (unsaved !== null) editor.code = unsaved;
    document.addEventListener("visibilitychange", () => this.save({ keepalive: document.hidden }));
  }

  /** Once this is done, no earlier text is still on its way to the site. */
  async save(options) {
    clearTimeout(this.#timer);
    if (this.#saving) await this.#saving;
    const code = sessionStorage.getItem(this.#key);
    if (code === null) return;
    this.#saving = post("/bot/draft", { code }, options).then(
      () => this.#saved(code),
      (refusal) => this.#saveIn(RETRY_SECONDS, `Not saved. ${refusal.message}`),
    );
    await this.#saving;
    this.#saving = null;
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
