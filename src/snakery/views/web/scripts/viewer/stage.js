// The viewer's board: it fits the canvas to the page, and puts a moment's layers on it in order.

import { drawFigures, drawGround, isDead } from "../board.js";
import { Brush } from "../brush.js";
import { css, mix, theme, tone } from "../colors.js";
import { element, textSize } from "../dom.js";
import { Grid } from "../grid.js";
import { disc } from "../shapes.js";
import { NameTags } from "./name_tags.js";
import { drawFog, drawMistake, drawReasoning, drawTerritory, drawTrail } from "./overlays.js";

const TRAIL_FRAMES = 12;
const SPLASH_FRAMES = 8;
const CHECKERED_PIXELS = 14;
const PIXELS_A_STAR = 2500;

export class Stage {
  constructor(canvas, frameLog, about) {
    Object.assign(this, { canvas, frameLog, about, grid: new Grid(frameLog) });
    document.body.style.setProperty("--aspect", frameLog.width / frameLog.height);
  }

  /** Call this after the page's size or its theme has changed. `leastFood` is in CSS pixels. */
  fit(leastFood = 0) {
    const { canvas, grid, about } = this;
    const room = canvas.parentElement.getBoundingClientRect();
    const cell = Math.min(room.width / grid.width, room.height / grid.height) || 1;
    canvas.style.width = `${cell * grid.width}px`;
    canvas.style.outline = `2px ${grid.wrap ? "dashed" : "solid"} ${css(tone(about.colors.border), 0.6)}`;
    this.scale = Math.max(1, Math.round(cell * devicePixelRatio));
    canvas.width = grid.width * this.scale;
    canvas.height = grid.height * this.scale;
    this.foodSize = Math.max(1, leastFood / cell);
    this.floor = tone(about.colors.ground);
    this.scenery = this.paintScenery();
    this.nameTags = new NameTags(this.frameLog.tags, (0.85 * textSize() * this.scale) / cell);
  }

  paintScenery() {
    const { grid, scale, about } = this;
    const { width, height } = this.canvas;
    const scenery = element("canvas", { width, height });
    const pen = scenery.getContext("2d");
    pen.fillStyle = css(this.floor);
    pen.fillRect(0, 0, width, height);
    for (let star = about.stars ? (width * height) / PIXELS_A_STAR : 0; star > 0; star--) {
      const glow = css(theme.ink, 0.1 + Math.random() / 2);
      disc(pen, Math.random() * width, Math.random() * height, 0.4 + Math.random() * 0.7, glow);
    }
    pen.fillStyle = css(theme.ink, 0.025);
    for (let y = 0; y < grid.height && scale >= CHECKERED_PIXELS && !about.stars; y++) {
      for (let x = y % 2; x < grid.width; x += 2) pen.fillRect(x * scale, y * scale, scale, scale);
    }
    return scenery;
  }

  /** The index of the snake whose tag was clicked, or of the nearest. Null if none is close. */
  snakeAt({ offsetX, offsetY }) {
    const { figures } = this;
    const pixels = this.canvas.width / this.canvas.clientWidth;
    const tagged = this.nameTags.snakeAt(offsetX * pixels, offsetY * pixels);
    if (tagged) return figures.indexOf(tagged);
    const side = this.canvas.clientWidth / this.grid.width;
    let [nearest, least] = [null, Math.max(1.5, textSize() / side)];
    for (const [index, { kind, cells }] of figures.entries()) {
      for (const [x, y] of kind === "snake" ? cells.map((cell) => this.grid.point(cell)) : []) {
        const gap = Math.hypot(x + 0.5 - offsetX / side, y + 0.5 - offsetY / side);
        if (gap < least) [nearest, least] = [index, gap];
      }
    }
    return nearest;
  }

  /** `shown` says which of the `names`, the followed snake's `sight` and the `reasons` to draw. */
  draw(moment, shown) {
    const { frame, figures, follow, reasoning, mistakes } = moment;
    const pen = this.canvas.getContext("2d");
    pen.resetTransform();
    pen.drawImage(this.scenery, 0, 0);
    const brush = new Brush(pen, this.grid, this.scale);
    const followed = figures[follow];
    this.figures = figures;
    drawGround(brush, figures);
    if (shown.reasons) drawTerritory(brush, moment);
    if (this.about.trails) this.drawTrails(brush, moment);
    drawFigures(brush, figures, this.floor, { foodSize: this.foodSize });
    const splashes = this.frameLog.recentDeaths(frame, SPLASH_FRAMES);
    this.drawSplashes(brush, splashes, frame);
    const seen = shown.sight ? this.sightOf(moment) : null;
    if (seen) {
      // Sight limits only what blocks the way. A bot always knows the food and its own body.
      drawFog(brush, seen);
      drawFigures(brush, [...figures.filter(({ kind }) => kind === "food"), followed], this.floor);
    }
    for (const [index, own] of shown.reasons ? reasoning : []) {
      if ((follow ?? index) === index && figures[index]?.cells.length)
        drawReasoning(brush, figures[index], own);
    }
    const crowd = this.frameLog.snakes.size > 1;
    if (crowd && followed?.cells.length)
      brush.ring(followed.cells[0], followed.thickness, 0.6, css(theme.gold));
    const marked = mistakes.filter(({ seat }) => figures[seat]?.cells.length);
    for (const mistake of marked) drawMistake(brush, figures[mistake.seat], mistake);
    // A name would hide the marks round its head.
    const unmarked = figures.filter((_, index) => !marked.some(({ seat }) => seat === index));
    const tagged = crowd && shown.names ? named(unmarked, followed, seen) : [];
    const crashes = splashes.map(({ look }) => look).filter((look) => "crash" in look);
    // A dead snake stays on the board long after its splash has faded.
    if (followed?.cells.length && isDead(followed))
      crashes.push({ crash: followed.cells[0], thickness: followed.thickness });
    this.nameTags.draw(brush, tagged, crashes);
  }

  /** A test of whether the followed snake sees a cell, or null if nothing is hidden from it. */
  sightOf({ frame, figures, follow }) {
    const snake = figures[follow];
    if (!snake?.cells.length || !("sight" in snake)) return null;
    const diesNow = (death) => death.index === follow;
    if (isDead(snake) && !this.frameLog.recentDeaths(frame, 1).some(diesNow)) return null;
    return (cell) => this.grid.squaredDistance(snake.cells[0], cell) < snake.sight ** 2;
  }

  drawTrails(brush, { frame, figures }) {
    for (const [index, figure] of figures.entries()) {
      if (figure.kind !== "snake") continue;
      const heads = this.frameLog.tracks[index].recentHeads(frame, TRAIL_FRAMES);
      drawTrail(brush, figure, heads, TRAIL_FRAMES);
    }
  }

  drawSplashes(brush, deaths, frame) {
    const color = mix(this.about.colors.crash, theme.red, 0.5);
    for (const { frame: when, look } of deaths) {
      const age = (frame - when) / SPLASH_FRAMES;
      if ("crash" in look)
        brush.ring(look.crash, look.thickness ?? 1, 0.3 + age, css(color, 1 - age));
    }
  }
}

/** The snakes that get a name: the followed one first, and then the living that it sees. */
function named(figures, followed, seen) {
  const inView = (snake) => !isDead(snake) && (seen?.(snake.cells[0]) ?? true);
  return figures
    .filter(
      (figure) =>
        figure.kind === "snake" && figure.cells.length && (figure === followed || inView(figure)),
    )
    .sort((a, b) => (b === followed) - (a === followed) || b.score - a.score);
}
