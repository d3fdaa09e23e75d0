// Plays one game after another for a room. It shows nothing that lies ahead of the current tick.

import { isDead } from "../../../views/web/scripts/board.js";
import { learnLightColors } from "../../../views/web/scripts/colors.js";
import { $, setText } from "../../../views/web/scripts/dom.js";
import { number } from "../../../views/web/scripts/numbers.js";
import { drawClosingCard } from "../../../views/web/scripts/viewer/closing_card.js";
import { Playback } from "../../../views/web/scripts/viewer/playback.js";
import { row } from "../../../views/web/scripts/viewer/rows.js";
import { Stage } from "../../../views/web/scripts/viewer/stage.js";

/** The first and the last tick stay this long, so that the room can take them in. */
const HOLD_MS = 1500;
const MOST_SECONDS = 35;
const MOST_LISTED = 9;
/** Food is drawn at least this wide, as a share of the screen's height. */
const LEAST_FOOD = 0.02;
const LAYERS = { names: true, sight: false, reasons: false };

export const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

export class GameScreen {
  constructor() {
    new ResizeObserver(() => requestAnimationFrame(() => this.fit())).observe($("stage"));
  }

  /** Resolves once the game's result is on the screen, where it stays until the next game. */
  async play({ about, frameLog, lightColors }) {
    learnLightColors(lightColors);
    const ending = Promise.withResolvers();
    const onChange = () => {
      this.draw();
      if (this.playback.atEnd) ending.resolve();
    };
    this.frameLog = frameLog;
    this.stage = new Stage($("board"), frameLog, about);
    this.playback = new Playback(frameLog, () => speedOf(about, frameLog), onChange);
    this.result = null;
    $("waiting")?.remove();
    $("board").hidden = false;
    this.fit();
    const { playback } = this;
    await sleep(HOLD_MS);
    if (playback !== this.playback) return;
    playback.play();
    await ending.promise;
    await sleep(HOLD_MS);
    if (playback !== this.playback) return;
    this.result = frameLog.result;
    this.draw();
  }

  /** Take the game off the screen, even if it has not ended. */
  clear() {
    this.playback?.stopAt(0);
    this.playback = this.stage = null;
    $("board").hidden = $("closing").hidden = true;
    $("snakes").replaceChildren();
    setText($("tick"), "");
  }

  /** Call this after the page's size or its theme has changed. */
  fit() {
    if (!this.stage) return;
    this.stage.fit(LEAST_FOOD * innerHeight);
    this.draw();
  }

  draw() {
    const { frameLog } = this;
    const { frame } = this.playback;
    const figures = frameLog.figures(frame);
    this.stage.draw({ frame, figures, follow: null, mistakes: [] }, LAYERS);
    listSnakes(figures);
    setText($("tick"), `${frameLog.measure} at tick ${number(frameLog.ticks[frame])}`);
    drawClosingCard(this.result, figures);
  }
}

/** A room can follow a snake that takes two seconds to cross the board. A long game goes faster. */
function speedOf({ speed }, { width, last }) {
  return Math.max(Math.min(speed, width / 2), last / MOST_SECONDS);
}

/** They keep their order, since names that move cannot be read. Of a crowd, the leaders show. */
function listSnakes(figures) {
  const snakes = figures.filter(({ kind }) => kind === "snake");
  const leaders = snakes.toSorted((a, b) => b.score - a.score).slice(0, MOST_LISTED);
  const lines = snakes
    .filter((snake) => leaders.includes(snake))
    .map((snake) => {
      const line = row("div", snake, snake.name, "", number(snake.score));
      line.classList.toggle("out", isDead(snake));
      return line;
    });
  $("snakes").style.setProperty("--columns", Math.min(lines.length, lines.length > 6 ? 3 : 2));
  $("snakes").replaceChildren(...lines);
}
