// Typed text that the site may not have yet. The browser keeps it, so that it outlives its tab.
// A computer may be shared, so it is sent and then erased before its student signs out.

import { post } from "./server.js";

const PATIENCE_SECONDS = 6;
const SLOWEST_BYTES_A_SECOND = 20_000;
const KEEPALIVE_BYTES = 60_000;
const ERASE =
  "Some of your code could not be saved to the site, and signing out erases it from this " +
  "browser. Sign out all the same?";

const { league, student } = document.body.dataset;
const anyones = `unsent ${league} `;
const own = `${anyones}${student} `;

/** A browser's storage may be full or switched off. This then gives undefined. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {}
}

function keysFrom(prefix) {
  return (withStorage(Object.keys) ?? []).filter((key) => key.startsWith(prefix));
}

/** The names under which this student's tabs have kept something. */
export function keptNames() {
  return keysFrom(own).map((key) => key.slice(own.length));
}

export function kept(name) {
  return withStorage((storage) => JSON.parse(storage.getItem(own + name)));
}

/** Return whether the browser took it. */
export function keep(name, unsent) {
  return withStorage((storage) => {
    storage.setItem(own + name, JSON.stringify(unsent));
    return true;
  });
}

export function erase(name) {
  withStorage((storage) => storage.removeItem(own + name));
}

/** Send it to the site, which may be done any number of times. */
export function send({ bot, stamp, seen }) {
  const save = JSON.stringify({ bot, stamp, seen });
  const { size } = new Blob([save]);
  const seconds = PATIENCE_SECONDS + size / SLOWEST_BYTES_A_SECOND;
  return post(
    "/bot/draft",
    { save },
    { seconds, keepalive: document.hidden && size < KEEPALIVE_BYTES },
  );
}

/** Leave none of this student's text behind. Return false if they would rather stay. */
export async function clearOut() {
  const names = keptNames();
  const answers = await Promise.allSettled(names.map(kept).filter(Boolean).map(send));
  if (answers.some(({ reason }) => reason) && !confirm(ERASE)) return false;
  names.forEach(erase);
  return true;
}

/** Only a student whose session ended by itself can have left something for this to erase. */
export function eraseOthers() {
  if (!student) return;
  for (const key of keysFrom(anyones)) if (!key.startsWith(own)) localStorage.removeItem(key);
}
