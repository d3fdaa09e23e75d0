// Says so when the server behind a page has stopped, and keeps its links from leaving the page.

import { $ } from "./dom.js";

const BEAT_MS = 2000;

/** `onBeat` is given each of the server's answers. */
export function watchServer(onBeat = () => {}) {
  const stayIfStopped = (event) => $("stopped").hidden || event.preventDefault();
  addEventListener("submit", stayIfStopped);
  addEventListener("click", (event) => {
    if (event.target.closest("a:not([href^='#'])")) stayIfStopped(event);
  });
  setInterval(async () => {
    if (document.hidden) return;
    const answer = await fetch("/alive", { cache: "no-store" }).catch(() => null);
    $("stopped").hidden = answer !== null;
    if (answer?.ok) onBeat(await answer.json());
  }, BEAT_MS);
}
