// The card with the result, which covers the board at the end of a game.

import { $, setText } from "../dom.js";
import { placed } from "./ranking.js";
import { row } from "./rows.js";

/** There is no card while `result` is null. */
export function drawClosingCard(result, figures) {
  $("closing").hidden = !result;
  if (!result) return;
  const { rows, leaders, outcome } = result;
  const line = (player) =>
    row("div", figures[player.index], placed(player, rows.length), "", player.score);
  setText($("winner"), outcome);
  $("leaders").replaceChildren(...leaders.map(line));
}
