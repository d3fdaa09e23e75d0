// Showing two texts that differ side by side, so that the student can choose one.
// It is no dialog, since one that opened while they typed would take their keys.

import { changedLines, fileOf, linesOf } from "./differences.js";
import { showTab } from "./tabs.js";

const byId = (id) => document.getElementById(id);

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function linesIn(file) {
  if (!file) return ["(This file was deleted or renamed.)"];
  return linesOf(file.text ?? `(${file.size.toLocaleString()} bytes of data)`);
}

function listing(label, lines, changes) {
  const differs = (index) => changes.some(([from, to]) => from <= index && index < to);
  const spans = lines.map((line, index) => element("span", differs(index) ? "differs" : "", line));
  const pre = element("pre", "listing", ...spans);
  pre.tabIndex = 0;
  return element("figure", "", element("figcaption", "soft", label), pre);
}

function comparison([name, ...files]) {
  const [own, other] = files.map(linesIn);
  const changes = changedLines(own, other);
  return [
    element("h2", "name", name),
    listing(
      "This tab's",
      own,
      changes.map(({ old }) => old),
    ),
    listing(
      "The other",
      other,
      changes.map(({ now }) => now),
    ),
  ];
}

export function offerChoices(editor, draft) {
  let shown = "[]";
  draft.addEventListener("change", () => {
    const { clash } = draft;
    const pairs =
      clash?.names.map((name) => [name, fileOf(editor.bot, name), fileOf(clash.bot, name)]) ?? [];
    if (shown === JSON.stringify(pairs)) return;
    shown = JSON.stringify(pairs);
    if (clash && byId("choice-tab").hidden) showTab("choice");
    if (!(clash || byId("choice").hidden)) showTab("drafts");
    byId("choice-tab").hidden = !clash;
    byId("texts").replaceChildren(...pairs.flatMap(comparison));
    for (const pre of byId("texts").querySelectorAll("pre")) {
      pre.scrollTop = (pre.querySelector(".differs")?.offsetTop ?? 0) - pre.clientHeight / 3;
    }
  });
  byId("keep-own").addEventListener("click", () => draft.clash && draft.keepOwn());
  byId("keep-other").addEventListener("click", () => draft.keepOther());
}
