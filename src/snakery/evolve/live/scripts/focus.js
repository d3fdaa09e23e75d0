// Which snake is enlarged. The address holds it as #snake=N, so Back returns to the wall.

import { $ } from "../../../views/web/scripts/dom.js";
import { onKeys } from "../../../views/web/scripts/keys.js";
import { boardAt } from "./wall.js";

/** The index of its board, or -1 for none. */
export function enlarged() {
  const snake = Number(new URLSearchParams(location.hash.slice(1)).get("snake"));
  return Number.isSafeInteger(snake) && snake > 0 ? snake - 1 : -1;
}

function enlarge(index) {
  const address = index < 0 ? "#" : `#snake=${index + 1}`;
  if (enlarged() >= 0) location.replace(address);
  else if (index >= 0) location.assign(address);
}

/** The living snake with the best score, or the best of the dead. */
function leaderOf(boards) {
  const ahead = ([a], [b]) => Boolean(a.end) - Boolean(b.end) || (b.score ?? 0) - (a.score ?? 0);
  return boards.indexOf([...boards].sort(ahead)[0]);
}

/** `boards` gives those of the latest frame. */
export function setUpFocus(grid, boards) {
  const turn = (by) => () => enlarge((enlarged() + by + boards().length) % boards().length);
  $("wall").onclick = (event) =>
    $("stopped").hidden && enlarge(boardAt($("wall"), grid, boards().length, event));
  $("enlarge").onclick = () => enlarge(leaderOf(boards()));
  $("before").onclick = turn(-1);
  $("after").onclick = turn(1);
  $("close").onclick = () => enlarge(-1);
  const press = (id) => () => $(id).click();
  onKeys({
    e: press("enlarge"),
    "[": press("before"),
    "]": press("after"),
    Escape: press("close"),
  });
}
