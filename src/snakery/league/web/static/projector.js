// Plays the ladder's newest game beside the leaderboard, and pages through a long leaderboard.

const LONGEST_SECONDS = 45;
const RESULT_SECONDS = 4;
const PAGE_SECONDS = 8;

const live = document.getElementById("live");
const screen = document.getElementById("screen");
let shown;
let dueAt = 0;

function showNewest() {
  const game = live.querySelector("[data-game]")?.dataset.game;
  const viewer = screen.querySelector("iframe:last-child")?.contentDocument;
  if (viewer?.getElementById("verdict")?.textContent) {
    dueAt = Math.min(dueAt, Date.now() + 1000 * RESULT_SECONDS);
  }
  if (!game || game === shown || Date.now() < dueAt) return;
  const frame = document.createElement("iframe");
  frame.title = "The latest game";
  frame.src = `/games/${game}?public`;
  frame.className = "loading";
  frame.addEventListener("load", () => {
    frame.previousElementSibling?.remove();
    frame.className = "";
  });
  screen.append(frame);
  shown = game;
  dueAt = Date.now() + 1000 * LONGEST_SECONDS;
}

function turnPage() {
  const isAtEnd = live.scrollTop + live.clientHeight >= live.scrollHeight - 1;
  const top = isAtEnd ? 0 : live.scrollTop + 0.85 * live.clientHeight;
  live.scrollTo({ top, behavior: "smooth" });
}

showNewest();
setInterval(showNewest, 1000);
setInterval(turnPage, 1000 * PAGE_SECONDS);
