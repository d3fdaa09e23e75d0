// A student's page: trying, submitting, uploading and restoring.

import { offerChoices } from "./choice.js";
import { fileOf } from "./differences.js";
import { Draft } from "./draft.js";
import { Editor } from "./editor.js";
import { manageFiles } from "./files.js";
import { offerGoals } from "./goals.js";
import { languageOf, offerLanguages } from "./languages.js";
import { fill, keepFresh } from "./live.js";
import { post } from "./server.js";
import { showTab } from "./tabs.js";

const REFRESH_SECONDS = 4;
/** How long each button waits for the site. To press Submit again does no harm. */
const PATIENCE_SECONDS = {
  submit: 30,
  restore: 30,
  upload: 120,
  try: 600,
  check: 600,
  compare: 30,
};
const CLASH = "It was changed elsewhere too: choose a text.";

const byId = (id) => document.getElementById(id);
const isHint = (text) =>
  [...document.querySelectorAll(".hint pre")].some((pre) => pre.textContent.trim() === text.trim());
const editor = new Editor(byId("editor"), { Enter: () => tryOut(), S: () => draft.sync() }, isHint);
const draft = new Draft(editor, JSON.parse(byId("editor").dataset.draft));
const refreshStatus = keepFresh(byId("status"), "/bot/status", REFRESH_SECONDS);
const refreshDrafts = keepFresh(byId("drafts"), "/bot/drafts", REFRESH_SECONDS);
const refreshComparison = keepFresh(byId("comparison"), "/bot/compare", REFRESH_SECONDS);
const showGoals = byId("goals") && offerGoals(check);
let hasTyped = !draft.isSaved;

function say(text, isBad = false) {
  byId("message").textContent = text;
  byId("message").classList.toggle("bad", isBad);
}

/** Why the draft lacks what was typed, unless that is only a matter of a moment. */
function whyNotSaved() {
  if (draft.isSaved) return "";
  if (draft.problem) return `Not saved. ${draft.problem}`;
  return draft.clash ? CLASH : "";
}

/** Whoever writes in a file that nothing imports expects it to play. */
function checkOpenFile() {
  const { main, files } = editor.bot;
  const open = editor.opened;
  const module = open
    .split("/")
    .at(-1)
    .replace(/\.\w+$/, "");
  const isUsed = files.some(({ name, text }) => name !== open && text?.includes(module));
  if (open === main || isUsed || !languageOf(open)) return;
  throw new Error(`${main} plays, and does not use ${open}. Press Make it play, or open ${main}.`);
}

function showSaving() {
  const { textContent: told } = byId("message");
  if (draft.isSaved && (told.startsWith("Not saved") || told === CLASH)) say("");
  hasTyped ||= !draft.isSaved;
  const text = whyNotSaved() || (draft.isSaved && hasTyped ? "Draft saved" : "");
  if (byId("saved").textContent !== text) byId("saved").textContent = text;
  byId("saved").classList.toggle("bad", Boolean(whyNotSaved()));
}

/** Do something and say how it went. Its button takes no second click meanwhile. */
async function act(button, waiting, action) {
  if (button.ariaDisabled === "true") return;
  button.ariaDisabled = "true";
  say(waiting);
  try {
    say(await action());
  } catch (refusal) {
    say(refusal.message, true);
  }
  button.ariaDisabled = "false";
}

/**
 * Post the files that are on the screen. It does not wait for a save, as a deadline may be near.
 * It gives the answer, and a function that marks their faults and describes the first.
 */
async function postBot(kind, fields) {
  checkOpenFile();
  const bot = JSON.stringify(editor.bot);
  draft.sync();
  const response = await post(
    `/bot/${kind}`,
    { bot, ...fields },
    { seconds: PATIENCE_SECONDS[kind] },
  );
  function point(faults) {
    if (bot === JSON.stringify(editor.bot)) editor.mark(faults);
    if (!faults.length) return "";
    const [{ file, line, message }] = faults;
    if (!line) return message;
    return `Line ${line}${editor.bot.files.length > 1 ? ` of ${file}` : ""}: ${message}`;
  }
  return [response, point];
}

function tryOut(fields) {
  return act(byId("try"), "Playing…", async () => {
    const [response, point] = await postBot("try", fields);
    showTab("game");
    fill(byId("game"), await response.text());
    byId("game").scrollTop = 0;
    const fault = point([...document.querySelectorAll("#draft-faults [data-line]")].map(faultOn));
    if (fault) throw new Error(fault);
    for (const id of ["side", "game-tab"]) byId(id).scrollIntoView({ block: "nearest" });
    return "";
  });
}

function check(button, fields, result) {
  return act(button, "Checking…", async () => {
    fill(result, "");
    const [response, point] = await postBot("check", fields);
    fill(result, await response.text());
    result.scrollIntoView({ block: "nearest" });
    const fault = point([...result.querySelectorAll(".faults [data-line]")].map(faultOn));
    if (fault) throw new Error(fault);
    return "";
  });
}

function changeComparison(button, request) {
  act(button, "", async () => {
    await request();
    delete byId("comparison").dataset.resting;
    await refreshComparison();
    watchComparison();
    byId("comparison").scrollIntoView({ block: "nearest" });
    return "";
  });
}

function faultOn(card) {
  const { file, line } = card.dataset;
  return { file, line: Number(line), message: card.querySelector("b").textContent };
}

async function submit() {
  const [response, point] = await postBot("submit");
  const { message, fault } = await response.json();
  await refreshStatus();
  if (!draft.clash) showTab(showGoals && !fault ? "goals" : "versions");
  if (!fault) showGoals?.();
  byId("versions").scrollTop = 0;
  if (fault) throw new Error(`${message} ${point([fault])}`);
  return message;
}

/** Have the site replace the draft. It can keep the earlier one only if that has been saved. */
async function replaceDraft(kind, fields) {
  await draft.sync();
  if (!draft.isSaved) throw new Error(whyNotSaved() || "Stop typing, and then try again.");
  const before = editor.bot;
  await post(`/bot/${kind}`, fields, { seconds: PATIENCE_SECONDS[kind] });
  await draft.sync();
  if (draft.problem) throw new Error(draft.problem);
  const { main, files } = editor.bot;
  const changed = files.filter(({ name, text }) => text !== fileOf(before, name)?.text);
  editor.open(changed.length === 1 ? changed[0].name : main);
  refreshDrafts();
  return "It is in the editor, and is not submitted. What it replaced is under Drafts.";
}

function upload({ target: chooser }) {
  const [file] = chooser.files;
  const most = Number(chooser.dataset.most);
  chooser.value = "";
  const raising = `or ask the organiser for --upload ${Math.ceil((file.size + 1000) / 2 ** 20)}`;
  if (file.size > most)
    say(`An upload may hold ${most >> 20} MB: send only the bot, ${raising}.`, true);
  else act(byId("upload"), "Uploading…", () => replaceDraft("upload", { file }));
}

/** Only one that is running can change, so the site is not asked about any other. */
function watchComparison() {
  byId("comparison").toggleAttribute("data-resting", !byId("stop-comparing"));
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
  const entered = Number(dataset.entered);
  if (count) second.value = entered < count ? entered : Math.max(1, count - 1);
  byId("compare").hidden = !count;
}

byId("try").addEventListener("click", () => tryOut());
byId("submit").addEventListener("click", ({ detail: clicks }) => {
  if (clicks < 2) act(byId("submit"), "Submitting…", submit);
});
byId("upload").addEventListener("click", () => byId("chooser").click());
byId("chooser").addEventListener("change", upload);
byId("status").addEventListener("filled", showStatus);
byId("compare").addEventListener("submit", (event) => {
  event.preventDefault();
  const fields = Object.fromEntries(new FormData(event.target));
  changeComparison(event.target.querySelector("button"), () => postBot("compare", fields));
});
byId("side").addEventListener("click", (event) => {
  const moment = event.target.closest(".death a")?.hash;
  if (!moment) return;
  event.preventDefault();
  const viewer = event.target.closest("[role=tabpanel]").querySelector("iframe");
  viewer.contentWindow.location.replace(new URL(moment, viewer.src));
  viewer.scrollIntoView({ block: "nearest" });
});
byId("side").addEventListener("click", ({ target }) => {
  const { dataset } = target;
  const restore = (fields) => act(target, "Restoring…", () => replaceDraft("restore", fields));
  if (dataset.seed) tryOut({ seed: dataset.seed });
  if (target.id === "stop-comparing") changeComparison(target, () => post("/bot/compare/stop", {}));
  if (dataset.restore) restore({ version: dataset.restore });
  if (dataset.draft) restore({ draft: dataset.draft });
});
byId("comparison").addEventListener("filled", watchComparison);
byId("drafts").addEventListener("shown", refreshDrafts);
draft.addEventListener("change", showSaving);
draft.addEventListener("followed", () => {
  if (byId("message").classList.contains("bad")) return;
  say("The draft was changed elsewhere. What that replaced is under Drafts.");
});
manageFiles(editor, draft, say);
offerLanguages(editor, (menu, language) =>
  act(menu, "Changing…", () => replaceDraft("restore", { version: "starter", language })),
);
offerChoices(editor, draft);
watchComparison();
showStatus();
