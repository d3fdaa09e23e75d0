// Asks the league for what the projector shows. Each of these throws unless it gets just that.

import { unpack } from "../../../views/web/scripts/viewer/batches.js";
import { FrameLog } from "../../../views/web/scripts/viewer/frame_log.js";

const LADDER_PATIENCE_MS = 10_000;
const GAME_PATIENCE_MS = 60_000;

async function ask(path, patience) {
  const answer = await fetch(path, { signal: AbortSignal.timeout(patience) });
  if (!answer.ok) throw Object.assign(new Error(answer.statusText), { status: answer.status });
  return answer;
}

/** Gives the table's `rows`, and the numbers of the latest `games`, the newest first. */
export async function askForLadder() {
  const { rows, games } = await (await ask("/projector/ladder", LADDER_PATIENCE_MS)).json();
  return { rows: [...rows], games: [...games] };
}

/** Reads the whole game out of the viewer's page at `path`. */
export async function askForGame(path) {
  const html = await (await ask(path, GAME_PATIENCE_MS)).text();
  const page = new DOMParser().parseFromString(html, "text/html");
  const about = JSON.parse(page.getElementById("about").textContent);
  const [frameLog, lightColors] = [new FrameLog(), about.lightColors];
  for (const { textContent } of page.querySelectorAll(".frames")) {
    const batch = await unpack(textContent);
    frameLog.add(batch);
    lightColors.push(...batch.lightColors);
  }
  if (!frameLog.complete) throw new Error("The game was cut short.");
  return { about, frameLog, lightColors };
}
