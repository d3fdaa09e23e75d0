// Plays the games that a page holds when their links are clicked, each in a viewer of its own.

import { $, element } from "./dom.js";
import { unpack } from "./viewer/batches.js";

const content = unpack($("games").textContent);

/** The viewer has a comment in the place of each of a game's `parts`. */
function play(viewer, { label, parts }) {
  const srcdoc = viewer.replace(/<!-{2} [a-z ]+ -->/g, (comment) => parts[comment] ?? comment);
  const frame = element("iframe", { title: label, allow: "fullscreen *", srcdoc });
  frame.onload = () => frame.focus();
  $("game-label").textContent = label;
  $("game").append(frame);
  $("game").showModal();
}

$("game").onclose = () => $("game").querySelector("iframe").remove();
for (const link of document.querySelectorAll("main a")) {
  link.onclick = async (event) => {
    event.preventDefault();
    const { viewer, games } = await content;
    const game = games[link.getAttribute("href")];
    if (!game) location.assign(link.href);
    else if (!$("game").open) play(viewer, game);
  };
}
