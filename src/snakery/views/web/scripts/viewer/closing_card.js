// The card with the result, which covers the board at the end of a game.

import { $, setText } from "../dom.js";
import { placed } from "./ranking.js";
import { row } from "./rows.js";

/** `result` is null before the end. The header has the verdict even if the card is not `wanted`. */
export function drawResult(result, figures, wanted) {
  setText($("verdict"), result?.verdict ?? "");
  $("closing").hidden = !(result && wanted);
  if ($("closing").hidden) return;
  const { rows, leaders, outcome } = result;
  const line = (player) =>
    row("div", figures[player.index], placed(player, rows.length), "", player.score);
  setText($("winner"), outcome);
  $("leaders").replaceChildren(...leaders.map(line));
}
