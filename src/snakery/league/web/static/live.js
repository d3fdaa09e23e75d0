// Parts of a page that the site writes, and that are fetched again to keep them up to date.

import { ask } from "./server.js";

const PATIENCE_SECONDS = 20;
const DATE = { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" };
const WHOLE_DATE = { ...DATE, weekday: "short", year: "numeric", timeZoneName: "short" };
const dates = new Intl.DateTimeFormat(undefined, DATE);
const wholeDates = new Intl.DateTimeFormat(undefined, WHOLE_DATE);

/** Add what only the browser knows: the reader's time zone, and which row is theirs. */
export function personalise(element) {
  for (const time of element.querySelectorAll("time[data-seconds]")) {
    const date = new Date(1000 * time.dataset.seconds);
    const isWhole = "whole" in time.dataset || date.getFullYear() !== new Date().getFullYear();
    time.textContent = (isWhole ? wholeDates : dates).format(date);
  }
  const own = element.querySelector(`tr [data-player="${document.body.dataset.player}"]`);
  own?.closest("tr").classList.add("own");
}

/** The site has escaped every user's text in `html`. */
export function fill(element, html) {
  const controls = () => [...element.querySelectorAll("a, button, [tabindex]")];
  const focused = controls().indexOf(document.activeElement);
  const scrolled = element.querySelector(".wide")?.scrollLeft;
  element.innerHTML = html;
  personalise(element);
  controls()[focused]?.focus({ preventScroll: true });
  element.querySelector(".wide")?.scrollTo(scrolled, 0);
  element.dispatchEvent(new Event("filled"));
}

/** Returns a function that refreshes it at once. */
export function keepFresh(element, path, seconds) {
  const offline = document.getElementById("offline");
  const isSeen = () => !(document.hidden || element.hidden || "resting" in element.dataset);
  let shown;
  let timer;
  async function refresh() {
    try {
      const html = isSeen() ? await (await ask(path, { seconds: PATIENCE_SECONDS })).text() : shown;
      if (html !== shown) fill(element, html);
      shown = html;
      if (isSeen()) offline.hidden = true;
    } catch (refusal) {
      offline.textContent = refusal.message;
      offline.hidden = false;
    }
    clearTimeout(timer);
    timer = setTimeout(refresh, 1000 * seconds);
  }
  timer = setTimeout(refresh, 1000 * seconds);
  return refresh;
}
