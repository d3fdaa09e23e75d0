// Asking the league's site.

/** An error that this throws has a message for the reader, and any response as its cause. */
export async function ask(path, options = {}) {
  let response;
  try {
    const headers = { "X-Player": document.body.dataset.player ?? "" };
    response = await fetch(path, { headers, ...options });
  } catch {
    throw new Error("The site does not answer. Keep this page open, and try again.");
  }
  if (response.status >= 400) throw new Error(await response.text(), { cause: response });
  return response;
}

export function post(path, fields, options = {}) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) body.append(name, value);
  return ask(path, { method: "POST", body, ...options });
}
