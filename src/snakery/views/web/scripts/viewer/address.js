// Keeps the moment in the page's address, as #tick=N&follow=NAME.

import { $ } from "../dom.js";

/** Browsers ignore a page that changes its address much more often than this. */
const WRITE_MS = 350;
const COPIED_MS = 1500;

let waiting = null;
let timer = null;
/** The fragment that was last read or written. Any other is the user's, and has yet to be read. */
let known = null;

/** Either part is null if the address lacks it. */
export function readAddress() {
  [known, waiting] = [location.hash, null];
  const asked = new URLSearchParams(location.hash.slice(1));
  const tick = asked.has("tick") ? Number(asked.get("tick")) || 0 : null;
  return { tick, follow: asked.get("follow") };
}

function flush() {
  // The whole address is given, since in a frame a bare fragment may be taken as the parent's.
  const [page] = location.href.split("#");
  if (waiting !== null && waiting !== known && location.hash === known) {
    history.replaceState(null, "", page + waiting);
    known = location.hash;
  }
  waiting = null;
}

function flushAndRest() {
  timer = waiting === null ? null : setTimeout(flushAndRest, WRITE_MS);
  flush();
}

export function writeAddress(tick, follow) {
  waiting = `#${new URLSearchParams(follow === undefined ? { tick } : { tick, follow })}`;
  if (timer === null) flushAndRest();
}

export function setUpAddress() {
  // Whatever the user does next, such as reloading or leaving, finds the address up to date.
  for (const event of ["keyup", "click", "blur", "beforeunload"]) addEventListener(event, flush);
  $("copy").onclick = async () => {
    flush();
    try {
      await navigator.clipboard.writeText(location.href);
      $("copy").textContent = "Copied";
      setTimeout(() => $("copy").replaceChildren("Copy link"), COPIED_MS);
    } catch {
      prompt("The link to this moment:", location.href);
    }
  };
}
