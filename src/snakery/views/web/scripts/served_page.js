// The script of the list of replays, and of a report while it is served.

import { watchServer } from "./heartbeat.js";
import { setUpTheme } from "./screen.js";

const CONTROLS = "main :is(a, button, select, [tabindex])";

/** Brings the list up to date, and keeps the focus and any choice that is not yet applied. */
async function refresh() {
  const answer = await fetch(location.href).catch(() => null);
  if (!answer?.ok) return;
  const fresh = new DOMParser().parseFromString(await answer.text(), "text/html");
  // Replacing a menu would close it.
  if (CSS.supports("selector(:open)") && document.querySelector("select:open")) return;
  const focused = [...document.querySelectorAll(CONTROLS)].indexOf(document.activeElement);
  for (const { name, value } of document.querySelectorAll("select")) {
    for (const menu of fresh.getElementsByName(name)) menu.value = value;
  }
  for (const part of ["#count", "#report", "main"])
    document.querySelector(part).replaceWith(fresh.querySelector(part));
  document.querySelectorAll(CONTROLS)[focused]?.focus({ preventScroll: true });
}

setUpTheme();
watchServer(({ version }) => {
  const listed = document.querySelector("main").dataset.version;
  if (listed && listed !== version) refresh();
});
// Back restores the menus as they were left, which is not what the table was made from.
addEventListener("pageshow", () => document.forms[0]?.reset());
