// The viewer's script. It opens on the first batch of frames, and adds the rest as they arrive.

import { learnLightColors } from "../colors.js";
import { $, setText } from "../dom.js";
import { watchServer } from "../heartbeat.js";
import { setUpFullScreen, setUpTheme } from "../screen.js";
import { readAddress, setUpAddress } from "./address.js";
import { arrivingBatches } from "./batches.js";
import { setUpControls } from "./controls.js";
import { FrameLog } from "./frame_log.js";
import { View } from "./view.js";

/** While frames arrive, the charts are plotted again only this often. */
const REFRESH_MS = 500;

const about = JSON.parse($("about").textContent);
const frameLog = new FrameLog();
let view = null;

function layOut() {
  view?.stage.fit();
  view?.refresh();
}

function start() {
  view = new View(frameLog, about);
  setUpControls(view, about.speed);
  if (!about.opening) setUpAddress();
  view.stage.fit();
  view.open(about.opening ?? readAddress());
  addEventListener("hashchange", () => view.open(readAddress()));
  new ResizeObserver(() => requestAnimationFrame(layOut)).observe($("stage"));
}

/** Returns what went wrong, if the frames do not all arrive. */
async function load() {
  let refreshed = performance.now();
  for await (const batch of arrivingBatches()) {
    if (batch.problem) return batch.problem;
    frameLog.add(batch);
    learnLightColors(batch.lightColors);
    if (!view) start();
    if (frameLog.complete) return null;
    setText($("news"), `Loading… ${Math.floor((100 * frameLog.ticks.at(-1)) / about.ticks)}%`);
    if (performance.now() > refreshed + REFRESH_MS) {
      view.refresh();
      refreshed = performance.now();
    }
  }
  return "Only part of this game arrived: Snakery has stopped, or the file was cut short.";
}

learnLightColors(about.lightColors);
setUpTheme(layOut);
setUpFullScreen();
if ($("stopped")) watchServer();
const problem = await load();
frameLog.complete = true;
view?.refresh();
Object.assign($("problem"), { hidden: !problem, textContent: problem });
$("news").hidden = true;
