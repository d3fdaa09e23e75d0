// Asking the league's site.

const NO_ANSWER = "The site does not answer. Keep this page open, and try again.";

/**
 * It gives up after `seconds`, if those are given. An error that it throws has a message for the
 * reader, and any response as its cause.
 */
export async function ask(path, { seconds, ...options } = {}) {
  const headers = { "X-Player": document.body.dataset.player ?? "" };
  const giveUp = new AbortController();
  const timer = seconds && setTimeout(() => giveUp.abort(), 1000 * seconds);
  let response;
  try {
    response = await fetch(path, { headers, signal: giveUp.signal, ...options });
    await response.clone().blob(); // An answer may also stop half way.
  } catch {
    throw new Error(NO_ANSWER);
  } finally {
    clearTimeout(timer);
  }
  if (response.status < 400) return response;
  // The site refuses in plain text, so a page of HTML comes from a proxy that cannot reach it.
  const isOwn = response.headers.get("Content-Type")?.startsWith("text/plain");
  throw new Error((isOwn && (await response.text())) || NO_ANSWER, { cause: response });
}

export function post(path, fields, options = {}) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) body.append(name, value);
  return ask(path, { method: "POST", body, ...options });
}
