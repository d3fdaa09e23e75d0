// The page on which a person steers a snake. It draws what the server sends, and knows no rules.

import { isDead } from "../board.js";
import { learnLightColors } from "../colors.js";
import { $, setText } from "../dom.js";
import { onKeys } from "../keys.js";
import { number } from "../numbers.js";
import { setUpTheme } from "../screen.js";
import { FrameLog } from "../viewer/frame_log.js";
import { row } from "../viewer/rows.js";
import { Stage } from "../viewer/stage.js";
import { Connection } from "./connection.js";
import { onSteering } from "./steering.js";

const LAYERS = { names: true, sight: false, reasons: false };
const LEAST_FOOD_PIXELS = 7;
const MOST_LISTED = 6;
/** Keys that were meant for a game that has just ended do not start the next. */
const REST_MS = 1000;

/** It has the `connection`, the `frameLog`, and what the news has brought so far. */
let game;

async function start() {
  game?.connection.close();
  const own = { connection: new Connection(), frameLog: new FrameLog() };
  game = own;
  let problem = "The game was closed";
  await own.connection.follow(take).catch((error) => {
    problem = error.message;
  });
  if (own !== game) return;
  own.endedAt = performance.now();
  if (own.problem || !own.over) setText($("play-status"), own.problem ?? problem);
}

function take({ batch, ...news }) {
  Object.assign(game, news);
  if (batch) {
    learnLightColors(batch.lightColors);
    game.frameLog.add(batch);
  }
  if (news.about) {
    learnLightColors(news.about.lightColors);
    game.stage = new Stage($("board"), game.frameLog, news.about);
    $("board").hidden = false;
    fit();
  } else draw();
}

function fit() {
  game.stage?.fit(LEAST_FOOD_PIXELS);
  draw();
}

function draw() {
  const { stage, frameLog, caption, endedAt } = game;
  if (!stage) return;
  const frame = frameLog.last;
  const figures = frameLog.figures(frame);
  stage.draw({ frame, figures, follow: caption.follow, mistakes: [] }, LAYERS);
  listSnakes(figures, figures[caption.follow]);
  if (!endedAt) setText($("play-status"), caption.status);
  const facts = caption.facts.map(([name, value]) => `${name} ${value}`);
  const tick = `${frameLog.measure} at tick ${number(frameLog.ticks[frame])}`;
  setText($("facts"), [tick, ...facts].join(" · "));
}

/** The person's own comes first. Of a crowd, the leaders show. */
function listSnakes(figures, own) {
  const rivals = figures.filter((figure) => figure.kind === "snake" && figure !== own);
  const leaders = rivals.toSorted((a, b) => b.score - a.score).slice(0, MOST_LISTED - 1);
  const listed = [own, ...rivals.filter((snake) => leaders.includes(snake))];
  const lines = listed.filter(Boolean).map((snake) => {
    const health = snake.health === undefined ? "" : `health ${snake.health}`;
    const line = row("div", snake, snake.name, health, number(snake.score));
    line.classList.toggle("out", isDead(snake));
    line.classList.toggle("you", snake === own);
    return line;
  });
  $("snakes").replaceChildren(...lines);
}

function press(key) {
  if (!game.endedAt) game.connection.press(key);
  else if (performance.now() - game.endedAt > REST_MS) start();
}

setUpTheme(() => fit());
start();
onSteering(press);
onKeys({ r: start });
$("again").addEventListener("click", start);
new ResizeObserver(() => requestAnimationFrame(fit)).observe($("stage"));
