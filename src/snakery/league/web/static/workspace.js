// A student's page: trying, submitting, uploading and restoring.

import { Draft } from "./draft.js";
import { Editor } from "./editor.js";
import { fill, keepFresh } from "./live.js";
import { showTab } from "./tabs.js";

const REFRESH_SECONDS = 4;

const byId = (id) => document.getElementById(id);
const editor = new Editor(byId("editor"), { Enter: () => play("try"), S: () => draft.save() });
const draft = new Draft(editor, byId("editor").dataset.stamp, byId("saved"), show);
const refreshStatus = keepFresh(byId("status"), "/bot/status", REFRESH_SECONDS);

function say(text, isBad = false) {
  byId("message").textContent = text;
  byId("message").classList.toggle("bad", isBad);
}

/** Do something with the saved draft, and say how it went. */
async function act(waiting, action) {
  say(waiting);
  try {
    const refusal = await draft.save();
    if (refusal) throw refusal;
    say(await action());
  } catch (refusal) {
    say(refusal.message, true);
  }
}

async function play(kind, fields = {}) {
  if (byId("try").disabled) return;
  byId("try").disabled = true;
  await act("Playing…", async () => {
    const { code } = editor;
    const response = await draft.send(`/bot/${kind}`, { code, ...fields });
    showTab("game");
    fill(byId("game"), await response.text());
    const faults = faultsInEditor();
    if (code === editor.code) editor.mark(faults);
    if (faults.length) throw new Error(`Line ${faults[0].line}: ${faults[0].text}`);
    byId("side").scrollIntoView({ block: "nearest" });
    return "";
  });
  byId("try").disabled = false;
}

function faultsInEditor() {
  const main = `/${byId("file").textContent}`;
  return [...document.querySelectorAll("#draft-faults [data-line]")]
    .filter(({ dataset }) => main.endsWith(`/${dataset.file}`))
    .map((card) => ({
      line: Number(card.dataset.line),
      text: card.querySelector("b").textContent,
    }));
}

function show({ main, code, others }, warning) {
  editor.code = code;
  byId("file").textContent = main;
  byId("others").textContent = others.length ? `with ${others.join(", ")}` : "";
  if (warning) say(warning, true);
}

async function open(kind, fields) {
  const others = byId("others").textContent;
  const question = `This replaces the draft ${others}. Undo will not bring those files back. Go on?`;
  if (others && !confirm(question)) return "";
  show(await (await draft.send(`/bot/${kind}`, fields)).json());
  return "It is in the editor, and is not submitted. Undo brings your earlier text back.";
}

function upload({ target: chooser }) {
  const [file] = chooser.files;
  const most = Number(chooser.dataset.most);
  chooser.value = "";
  if (file.size > most) say(`An upload may hold ${most >> 20} MB: send only the bot.`, true);
  else act("Uploading…", () => open("upload", { file }));
}

async function submit() {
  const response = await draft.send("/bot/submit", { code: editor.code });
  await refreshStatus();
  showTab("versions");
  return response.text();
}

function showStatus() {
  const { dataset, textContent, classList } = byId("summary");
  byId("standing").textContent = textContent;
  byId("standing").classList.toggle("bad", classList.contains("bad"));
  const count = Number(dataset.versions);
  const { first, second } = byId("compare").elements;
  if (first.length === count + 1) return;
  for (const select of [first, second]) {
    select.replaceChildren(new Option("the draft", "draft"));
    for (let number = count; number; number--) select.add(new Option(`version ${number}`, number));
  }
  second.selectedIndex = Math.min(count, 2);
  byId("compare").hidden = !count;
}

byId("try").addEventListener("click", () => play("try"));
byId("submit").addEventListener("click", () => act("Submitting…", submit));
byId("upload").addEventListener("click", () => byId("chooser").click());
byId("chooser").addEventListener("change", upload);
byId("status").addEventListener("filled", showStatus);
byId("compare").addEventListener("submit", (event) => {
  event.preventDefault();
  play("compare", Object.fromEntries(new FormData(event.target)));
});
byId("game").addEventListener("click", (event) => {
  const moment = event.target.closest(".death a")?.hash;
  if (!moment) return;
  event.preventDefault();
  const viewer = byId("game").querySelector("iframe");
  viewer.contentWindow.location.replace(`/bot/game${moment}`);
  viewer.scrollIntoView({ block: "nearest" });
});
byId("side").addEventListener("click", ({ target: { dataset } }) => {
  if (dataset.seed) play("try", { seed: dataset.seed });
  if (dataset.restore) act("Restoring…", () => open("restore", { version: dataset.restore }));
});
showStatus();
