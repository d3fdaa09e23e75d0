// Draws a frame's figures. The viewer and the live wall both draw their boards with this.

import { css, mix, tone, WHITE } from "./colors.js";
import { STEPS } from "./grid.js";
import { disc, SHAPES } from "./shapes.js";

const GROUND_TINT = 0.35;
const SHADES = 16;

export const isDead = (figure) => ![undefined, null, "won", "limit"].includes(figure.end);

/** Tints the cells of the figures that others can lie on. */
export function drawGround(brush, figures) {
  for (const { ground, cells, thickness = 1, color } of figures) {
    if (ground) brush.tint(cells, thickness, css(tone(color), GROUND_TINT));
  }
}

/**
 * `floor` is the board's colour. A snake fades towards it from head to tail, in `shades` steps.
 * Food is `foodSize` cells wide.
 */
export function drawFigures(brush, figures, floor, { shades = SHADES, foodSize = 1 } = {}) {
  for (const { kind, ground, cells, thickness = 1, color } of figures) {
    if (kind === "snake" || ground) continue;
    const size = kind === "food" ? foodSize : 1;
    const draw = () => {
      brush.pen.transform(size, 0, 0, size, (1 - size) / 2, (1 - size) / 2);
      SHAPES[kind](brush.pen, tone(color));
    };
    for (const cell of cells) brush.onCell(cell, thickness, draw);
  }
  const snakes = figures.filter(({ kind, cells }) => kind === "snake" && cells.length);
  for (const snake of snakes.sort((a, b) => isDead(b) - isDead(a))) {
    const color = mix(tone(snake.color), floor, isDead(snake) ? 0.5 : 0);
    drawBody(brush, snake, color, floor, shades);
    drawHead(brush, snake, color);
  }
}

function drawBody(brush, { cells, thickness = 1 }, color, floor, shades) {
  const part = Math.ceil(cells.length / shades);
  for (let first = part * Math.floor((cells.length - 1) / part); first >= 0; first -= part) {
    const shade = mix(color, floor, (0.3 * first) / Math.max(cells.length, shades));
    const stretch = cells.slice(first, first + part + 1);
    brush.stroke(thickness - 0.2, css(shade), () => traceStretch(brush, stretch, thickness));
  }
}

/** A straight run of cells is one line, which is far quicker to draw than a line for each. */
function traceStretch(brush, cells, thickness) {
  for (let from = 0; from < cells.length; ) {
    let to = from;
    let step = [0, 0];
    if (from + 1 < cells.length && brush.grid.squaredDistance(cells[from], cells[from + 1]) === 1) {
      step = brush.grid.offset(cells[from], cells[from + 1]);
      to++;
      while (continues(brush.grid, cells[to], cells[to + 1], step)) to++;
    }
    brush.line(
      cells[from],
      step.map((part) => part * (to - from)),
      thickness,
    );
    from = to > from && to + 1 < cells.length ? to : to + 1;
  }
}

function continues(grid, cell, next, [right, down]) {
  if (next === undefined) return false;
  const [x, y] = grid.offset(cell, next);
  return x === right && y === down;
}

function drawHead(brush, snake, color) {
  const { pen } = brush;
  const [x, y] = STEPS[snake.heading ?? 0];
  brush.onCell(snake.cells[0], snake.thickness ?? 1, () => {
    disc(pen, 0.5, 0.5, 0.48, css(mix(color, WHITE, 0.12)));
    for (const side of [-0.21, 0.21]) {
      const eyeX = 0.5 + 0.12 * x + side * y;
      const eyeY = 0.5 + 0.12 * y + side * x;
      if (!isDead(snake)) disc(pen, eyeX, eyeY, 0.16, "#fff");
      disc(pen, eyeX + 0.04 * x, eyeY + 0.04 * y, 0.095, "#101412");
    }
  });
}
