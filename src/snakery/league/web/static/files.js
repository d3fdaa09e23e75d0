// The bar above the editor: opening, adding, renaming and deleting files, and choosing which plays.

import { fileOf } from "./differences.js";
import { languageOf, usualLanguage } from "./languages.js";

const NAME = /^([\p{L}\p{N}_][\p{L}\p{N}_.-]*\/)*[\p{L}\p{N}_][\p{L}\p{N}_.-]*$/u;

const byId = (id) => document.getElementById(id);

/** `say(text, isBad)` tells the student how it went. */
export function manageFiles(editor, draft, say) {
  let listed;

  function list() {
    const { main, files } = editor.bot;
    const names = [
      main,
      ...files
        .map(({ name }) => name)
        .filter((name) => name !== main)
        .sort(),
    ];
    if (listed !== JSON.stringify(names)) byId("files").replaceChildren(...names.map(button));
    listed = JSON.stringify(names);
    for (const one of byId("files").children) one.ariaCurrent = String(one.value === editor.opened);
    const current = byId("files").querySelector("[aria-current=true]");
    byId("files").scrollLeft = current.offsetLeft + current.offsetWidth - byId("files").clientWidth;
    const { name, size, text } = fileOf(editor.bot, editor.opened);
    byId("play-file").hidden = name === main || !languageOf(name);
    byId("delete-file").hidden = name === main;
    byId("data").hidden = text !== undefined;
    byId("data").textContent =
      `${name} (${size?.toLocaleString()} B) is too long for the editor or is not ` +
      "UTF-8 text. Your bot can still use it.";
  }

  function button(name, index) {
    const element = Object.assign(document.createElement("button"), { value: name });
    element.append(name);
    if (!index)
      element.append(" ", Object.assign(document.createElement("small"), { textContent: "plays" }));
    element.addEventListener("click", () => editor.open(name));
    return element;
  }

  /** Ask until the name will do. It gives nothing if the student gives up. */
  function askName(question, suggestion, renamed) {
    let [name, problem] = [suggestion, question];
    while (problem) {
      name = prompt(problem, name)?.trim();
      if (!name || name === renamed) return;
      problem = problemWith(name, renamed);
    }
    return name;
  }

  function problemWith(name, renamed) {
    const { main, files } = editor.bot;
    const path = `${name.toLowerCase()}/`;
    const others = files.filter((file) => file.name !== renamed);
    const paths = others.map((file) => `${file.name.toLowerCase()}/`);
    const { ending } = usualLanguage(editor.bot);
    if (!NAME.test(name)) return `Use letters, digits and _, as in my_helper${ending}:`;
    if (paths.some((one) => one.startsWith(path) || path.startsWith(one))) {
      return `There is a file or a folder named ${name} already. Choose another name:`;
    }
    if (renamed === main && !languageOf(name))
      return `The file that plays has to end in ${ending}:`;
  }

  function add() {
    const { ending } = usualLanguage(editor.bot);
    const name = askName("The new file's name:", `${ending === ".java" ? "H" : "h"}elper${ending}`);
    if (!name) return;
    const { main, files } = editor.bot;
    editor.edit({ main, files: [...files, { name, text: "" }] }, name);
    editor.focus();
  }

  function rename() {
    const old = editor.opened;
    const name = askName(`A new name for ${old}:`, old, old);
    if (!name) return;
    const { main, files } = editor.bot;
    const renamed = files.map((file) => (file.name === old ? { ...file, name } : file));
    editor.edit({ main: main === old ? name : main, files: renamed }, name);
  }

  async function remove() {
    const name = editor.opened;
    await draft.sync();
    const fate = draft.isSaved ? "You can have it back from Drafts." : "It has not been saved.";
    if (name === editor.bot.main || !confirm(`Delete ${name}? ${fate}`)) return;
    const { main, files } = editor.bot;
    editor.edit({ main, files: files.filter((file) => file.name !== name) }, main);
  }

  function play() {
    editor.edit({ ...editor.bot, main: editor.opened }, editor.opened);
    say(`${editor.opened} is now the file that plays.`);
  }

  const actions = { add, rename, delete: remove, play };
  for (const [id, action] of Object.entries(actions)) {
    byId(`${id}-file`).addEventListener("click", action);
  }
  editor.addEventListener("show", list);
  list();
}
