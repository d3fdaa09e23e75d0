// The projector's script. It plays the ladder's games, each beside the table from before it.

import { $, setText } from "../../../views/web/scripts/dom.js";
import {
  setUpFullScreen,
  setUpTheme,
  toggleFullScreen,
} from "../../../views/web/scripts/screen.js";
import { GameScreen, sleep } from "./game_screen.js";
import { askForGame, askForLadder } from "./server.js";
import { Table } from "./table.js";

const ASK_MS = 2000;
const RESULT_MS = 5000;
const SIGNED_OUT = "Signed out: open your link again.";
const NO_ANSWER = "Waiting for the league…";

const [screen, table] = [new GameScreen(), new Table()];
/** The ladder as it is, and as it was before its newest game. */
let [ladder, earlier] = [{ rows: [], games: [] }, null];
/** The games that have had their turn, the longest ago first. */
let tried = [];
let isPlaying = false;

async function refreshLadder() {
  try {
    const fresh = await askForLadder();
    if (fresh.games[0] !== ladder.games[0]) earlier = ladder.rows.length ? ladder : null;
    ladder = fresh;
    setText($("trouble"), "");
  } catch ({ status }) {
    setText($("trouble"), status === 401 ? SIGNED_OUT : NO_ANSWER);
  }
  // A table that moved during a game would tell how it ends.
  if (!isPlaying) table.show(ladder.rows);
}

/** The newest game that has not been shown, or else the one that was shown longest ago. */
function nextGame() {
  tried = tried.filter((game) => ladder.games.includes(game));
  const unseen = ladder.games.find((game) => !tried.includes(game));
  const game = unseen ?? tried.shift();
  if (game) tried.push(game);
  return { game, rows: (unseen === ladder.games[0] && earlier ? earlier : ladder).rows };
}

async function playNextGame() {
  const { game, rows } = nextGame();
  const loaded = game && (await askForGame(`/games/${game}?public`).catch(() => null));
  if (!loaded) return sleep(ASK_MS);
  isPlaying = true;
  table.show(rows);
  await screen.play(loaded);
  isPlaying = false;
  table.show(ladder.rows);
  await sleep(RESULT_MS);
}

async function followLadder() {
  for (;;) {
    await sleep(ASK_MS);
    await refreshLadder();
  }
}

setUpTheme(() => screen.fit());
setUpFullScreen();
addEventListener("dblclick", toggleFullScreen);
await refreshLadder();
followLadder();
for (;;) await playNextGame();
