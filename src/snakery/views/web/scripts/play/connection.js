// One game on the server, which plays it. Its news comes as lines, from browser_play.py.

const NO_ANSWER = "The server does not answer";
/** Keys that come quicker than this share a request, which keeps a page within a site's limits. */
const KEY_GAP_MS = 120;
const MOST_KEYS = 8;

export class Connection {
  #stop = new AbortController();
  #keys = [];
  #isSending = false;

  /** Resolves when the game has ended or was closed. An error has a message for the reader. */
  async follow(onNews) {
    const { signal } = this.#stop;
    try {
      const response = await fetch("/play/game", { method: "POST", signal });
      if (!response.ok) throw await refusalIn(response);
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      let unfinished = "";
      for (let part = await reader.read(); !part.done; part = await reader.read()) {
        const lines = (unfinished + part.value).split("\n");
        unfinished = lines.pop();
        for (const line of signal.aborted ? [] : lines) onNews(JSON.parse(line));
      }
    } catch (error) {
      if (!signal.aborted) throw error.cause instanceof Response ? error : new Error(NO_ANSWER);
    }
  }

  /** Requests go one at a time, so that the keys arrive in their order. */
  async press(key) {
    if (this.#keys.length < MOST_KEYS) this.#keys.push(key);
    if (this.#isSending) return;
    this.#isSending = true;
    while (this.#keys.length && !this.#stop.signal.aborted) {
      const query = new URLSearchParams({ keys: this.#keys.splice(0) });
      const sent = fetch(`/play/keys?${query}`, { method: "POST" }).catch(() => {});
      await Promise.all([sent, new Promise((wake) => setTimeout(wake, KEY_GAP_MS))]);
    }
    this.#isSending = false;
  }

  close() {
    this.#stop.abort();
  }
}

/** The server refuses in plain text, so a page of HTML comes from a proxy that cannot reach it. */
async function refusalIn(response) {
  const isOwn = response.headers.get("Content-Type")?.startsWith("text/plain");
  return new Error(isOwn ? await response.text() : NO_ANSWER, { cause: response });
}
