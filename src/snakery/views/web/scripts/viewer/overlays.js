// What the viewer draws on a board besides its figures.

import { BLACK, css, mix, theme, tone } from "../colors.js";
import { STEPS } from "../grid.js";
import { disc } from "../shapes.js";

const TERRITORY_TINT = 0.16;
const LIGHT_FOG = [176, 184, 179];

/** Dims every cell that is not `seen`. */
export function drawFog({ pen, grid: { width, height } }, seen) {
  pen.fillStyle = css(theme.light ? LIGHT_FOG : BLACK, 0.75);
  for (let y = 0; y < height; y++) {
    for (let x = 0, from = 0; x <= width; x++) {
      if (x < width && !seen(y * width + x)) continue;
      if (x > from) pen.fillRect(from, y, x - from, 1);
      from = x + 1;
    }
  }
}

/** `heads` has the newest first, and the trail has faded out after `length` of them. */
export function drawTrail(brush, { color, thickness }, heads, length) {
  heads.slice(1).forEach((cell, age) => {
    brush.stroke(0.3, css(tone(color), 0.6 * (1 - age / length)), () =>
      brush.link(heads[age], cell, thickness),
    );
  });
}

/** Two agents' views of it would overlap, so it is the followed one's, or the only one. */
export function drawTerritory(brush, { figures, follow, reasoning }) {
  const offers = [...reasoning.values()].filter(({ territory }) => territory);
  const territory = (offers.length === 1 ? offers[0] : reasoning.get(follow))?.territory ?? {};
  for (const [index, cells] of Object.entries(territory)) {
    if (figures[index]) brush.tint(cells, 1, css(tone(figures[index].color), TERRITORY_TINT));
  }
}

/** The path that an agent plans, and a dot for each move that is larger if the move is better. */
export function drawReasoning(brush, { color, cells: [head], thickness }, { path, values }) {
  brush.stroke(0.12, css(mix(tone(color), theme.ink, 0.6), 0.6), () => {
    for (const [at, cell] of path.entries()) brush.link(path[at - 1] ?? head, cell, thickness);
  });
  const valued = Object.entries(values).filter(([move, value]) => STEPS[move] && value !== null);
  const numbers = valued.map(([, value]) => value);
  const [low, high] = [Math.min(...numbers), Math.max(...numbers)];
  for (const [move, value] of valued) {
    const share = high > low ? (value - low) / (high - low) : 0.5;
    const [x, y] = brush.grid.beside(head, thickness, move);
    disc(brush.pen, x, y, 0.13 + 0.18 * share, css(theme.gold, 0.35 + 0.65 * share));
  }
}

/** A cross on the move that was played, and an arrow on the better one. */
export function drawMistake(brush, { cells: [head], thickness }, { played, better }) {
  const mark = (move, color, strokes) => {
    const [x, y] = brush.grid.beside(head, thickness, move);
    disc(brush.pen, x, y, 0.42, css(color));
    brush.stroke(0.1, css(theme.page), () => {
      for (const [fromX, fromY, toX, toY] of strokes) {
        brush.pen.moveTo(x + 0.22 * fromX, y + 0.22 * fromY);
        brush.pen.lineTo(x + 0.22 * toX, y + 0.22 * toY);
      }
    });
  };
  const [x, y] = STEPS[better];
  mark(played, theme.red, [
    [-0.8, -0.8, 0.8, 0.8],
    [-0.8, 0.8, 0.8, -0.8],
  ]);
  mark(better, theme.green, [
    [-x, -y, x, y],
    [y, x, x, y],
    [-y, -x, x, y],
  ]);
}
