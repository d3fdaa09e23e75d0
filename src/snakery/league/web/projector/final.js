// A final on the projector. Each press reveals the next places, and after those plays a top game.

import { $, element, setText } from "../../../views/web/scripts/dom.js";
import {
  setUpFullScreen,
  setUpTheme,
  toggleFullScreen,
} from "../../../views/web/scripts/screen.js";
import { GameScreen } from "./game_screen.js";
import { askForGame } from "./server.js";
import { MOST_ROWS, Table } from "./table.js";

const MOST_ANNOUNCED = 8;
const FORWARD = [" ", "Enter", "ArrowRight", "ArrowDown", "PageDown"];
const BACK = ["Backspace", "ArrowLeft", "ArrowUp", "PageUp"];

const { steps, games } = JSON.parse($("final").textContent);
const [screen, table] = [new GameScreen(), new Table()];
const last = steps.length ? steps.length + games.length + 1 : 0;
/** How many presses have been made. The address keeps it, so a reload reveals nothing new. */
let position = 0;

function announce(title, rows, remark) {
  const shown = rows.slice(0, MOST_ANNOUNCED);
  const lines = shown.map(({ place, wholeName, name }) =>
    element(
      "p",
      { className: "finalist" },
      element("b", {}, rows.length > 1 ? place : ""),
      element("bdi", {}, wholeName.length > 30 ? name : wholeName),
    ),
  );
  const more = rows.length > shown.length ? `And ${rows.length - shown.length} more. ` : "";
  $("announcement").style.setProperty("--lines", Math.max(3, lines.length));
  $("announcement").replaceChildren(
    element("h2", {}, title),
    ...lines,
    element("p", { className: "soft" }, more + remark),
  );
}

function announcePlaces(rows) {
  const best = Math.min(...rows.map(({ places }) => places[0]));
  const worst = Math.max(...rows.map(({ places }) => places[1]));
  const isTie = rows.some(({ places }) => places[0] !== places[1]);
  let title = best === worst ? `Place ${best}` : `Places ${best} to ${worst}`;
  if (best === 1) title = rows.length > 1 ? "Tied for first" : isTie ? title : "The winner";
  announce(title, rows, isTie ? "The games cannot tell the order within a range of places." : "");
}

async function playGame(number) {
  const asked = position;
  announce(`Top game ${number + 1} of ${games.length}`, [], "");
  const loaded = await askForGame(games[number]).catch(() => null);
  if (position !== asked) return;
  if (!loaded) return setText($("trouble"), "The game did not load. Go back, and try again.");
  $("announcement").hidden = true;
  await screen.play(loaded);
}

function goTo(wanted) {
  position = Math.max(0, Math.min(last, wanted));
  history.replaceState(null, "", `#${position}`);
  screen.clear();
  setText($("trouble"), "");
  $("announcement").hidden = false;
  const revealed = steps.slice(0, position).reverse();
  const isRevealing = position <= steps.length;
  table.page = 0;
  // The newest rows stay in sight until all are out. Only then does the table turn its pages.
  const most = isRevealing ? Math.max(MOST_ROWS, revealed[0]?.length ?? 0) : Infinity;
  table.show(revealed.flat().slice(0, most));
  if (!position) {
    announce("The final", [], `${steps.flat().length} played. Press space for the places.`);
  } else if (isRevealing || position === last) announcePlaces(revealed[0]);
  else playGame(position - steps.length - 1);
}

addEventListener("keydown", (event) => {
  const change = FORWARD.includes(event.key) - BACK.includes(event.key);
  if (!change || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (!event.repeat) goTo(position + change); // A key that is held would give everything away.
});
setUpTheme(() => screen.fit());
setUpFullScreen();
addEventListener("dblclick", toggleFullScreen);
goTo(Number.parseInt(location.hash.slice(1), 10) || 0);
