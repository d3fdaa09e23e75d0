// Reads the batches of frames out of the page while the rest of it is still arriving.

export async function unpack(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

export async function* arrivingBatches() {
  const elements = document.getElementsByClassName("frames");
  let wake = () => {};
  const observer = new MutationObserver(() => wake());
  observer.observe(document.body, { childList: true });
  document.addEventListener("readystatechange", () => wake());
  for (let next = 0; ; ) {
    // An element that has nothing after it may have been only partly parsed.
    if (elements[next]?.nextSibling) yield unpack(elements[next++].textContent);
    else if (document.readyState !== "loading") break;
    else
      await new Promise((resolve) => {
        wake = resolve;
      });
  }
  observer.disconnect();
}
