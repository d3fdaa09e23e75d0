// Writes snakes' names beside their heads.

import { css, theme, tone } from "../colors.js";
import { element } from "../dom.js";
import { clamp } from "../numbers.js";

/** On a small screen, the names stop once they cover this share of the board. */
const MOST_COVERED = 0.25;
/** So many cells round a crash stay in sight, to show what was hit. */
const CRASH_MARGIN = 1.5;

const overlap = (a, b) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

export class NameTags {
  pictures = new Map();
  /** The tags as they were last drawn, each with its `snake`. */
  drawn = [];

  /** `texts` has each name's short form. `size` is that of the letters, in the canvas's pixels. */
  constructor(texts, size) {
    Object.assign(this, { texts, size });
  }

  /** The first of the `snakes` get the best places. No tag hides one of the `crashes`. */
  draw({ pen, grid, scale }, snakes, crashes) {
    const square = (cell, size, margin = 0) => {
      const [x, y] = grid.point(cell).map((at) => (at - margin) * scale);
      return { x, y, width: (size + 2 * margin) * scale, height: (size + 2 * margin) * scale };
    };
    const heads = snakes.map(({ cells, thickness }) => square(cells[0], thickness));
    const kept = crashes.map(({ crash, thickness = 1 }) => square(crash, thickness, CRASH_MARGIN));
    const taken = [...heads, ...kept];
    this.drawn = [];
    let room = MOST_COVERED * pen.canvas.width * pen.canvas.height;
    pen.resetTransform();
    for (let at = 0; at < snakes.length && room > 0; at++) {
      const picture = this.pictureOf(snakes[at]);
      const beside = [heads[at], ...kept.filter((crash) => overlap(crash, heads[at]))];
      const places = beside.flatMap((box) => placesBeside(box, picture, pen.canvas));
      const freeOf = (others) => places.find((one) => !others.some((other) => overlap(one, other)));
      // Two names on top of each other could not be read, but a name may lie on a head.
      const place = freeOf(taken) ?? freeOf(taken.slice(heads.length));
      if (!place) continue;
      pen.drawImage(picture, place.x, place.y);
      taken.push(place);
      this.drawn.push({ ...place, snake: snakes[at] });
      room -= place.width * place.height;
    }
  }

  /** The snake whose tag covers a pixel of the canvas, if any. */
  snakeAt(x, y) {
    return this.drawn.find((tag) => overlap(tag, { x, y, width: 0, height: 0 }))?.snake;
  }

  pictureOf({ name, color }) {
    const key = `${color} ${this.texts.get(name)}`;
    if (!this.pictures.has(key))
      this.pictures.set(key, paintTag(this.texts.get(name), color, this.size));
    return this.pictures.get(key);
  }
}

function placesBeside(head, { width, height }, board) {
  const [middle, level] = [head.x + (head.width - width) / 2, head.y + (head.height - height) / 2];
  const gap = 2;
  return [
    [middle, head.y - height - gap],
    [middle, head.y + head.height + gap],
    [head.x + head.width + gap, level],
    [head.x - width - gap, level],
    [head.x, head.y - height - gap],
    [head.x + head.width - width, head.y - height - gap],
    [head.x, head.y + head.height + gap],
    [head.x + head.width - width, head.y + head.height + gap],
  ].map(([x, y]) => ({
    x: Math.round(clamp(x, 0, board.width - width)),
    y: Math.round(clamp(y, 0, board.height - height)),
    width,
    height,
  }));
}

function paintTag(text, color, size) {
  const canvas = element("canvas");
  const pen = canvas.getContext("2d");
  const font = `${size}px system-ui`;
  pen.font = font;
  canvas.width = Math.ceil(pen.measureText(text).width + 0.7 * size);
  canvas.height = Math.ceil(1.4 * size);
  const { width, height } = canvas;
  const edge = Math.max(1, size / 9);
  pen.roundRect(edge / 2, edge / 2, width - edge, height - edge, size / 3);
  Object.assign(pen, {
    fillStyle: css(theme.page, 0.8),
    strokeStyle: css(tone(color)),
    lineWidth: edge,
  });
  pen.fill();
  pen.stroke();
  Object.assign(pen, {
    font,
    fillStyle: css(theme.ink),
    textAlign: "center",
    textBaseline: "middle",
  });
  pen.fillText(text, width / 2, 0.54 * height);
  return canvas;
}
