// Talking to the trainer.

let posted = Promise.resolve();

/** One at a time, or a slider's last value could be overtaken by an earlier one. */
export function post(path, body) {
  const options = { method: "POST", body: JSON.stringify(body), keepalive: true };
  // If the trainer has stopped, the next frame says so.
  posted = posted.then(() => fetch(path, options).catch(() => null));
  return posted;
}

/** Gives null if the trainer has stopped. */
export async function askForFrame(question) {
  const askedAt = performance.now();
  try {
    const answer = await fetch(`/frame?${new URLSearchParams(question)}`);
    return { ...(await answer.json()), askedAt };
  } catch {
    return null;
  }
}
