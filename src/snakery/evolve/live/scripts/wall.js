// Lays the population's boards out to fill a canvas. A board is a list of figures, the snake first.

import { drawFigures, drawGround, isDead } from "../../../views/web/scripts/board.js";
import { Brush } from "../../../views/web/scripts/brush.js";
import { css, mix, theme } from "../../../views/web/scripts/colors.js";
import { freshPen } from "../../../views/web/scripts/dom.js";

const GAP = 5;

/** The number of columns that gives the largest boards, and where that puts each of them. */
function layOut({ clientWidth, clientHeight }, grid, count) {
  let best = { unit: -Infinity };
  for (let columns = 1; columns <= count; columns++) {
    const rows = Math.ceil(count / columns);
    const across = ((clientWidth + GAP) / columns - GAP) / grid.width;
    const unit = Math.min(across, ((clientHeight + GAP) / rows - GAP) / grid.height);
    if (unit > best.unit) best = { unit, columns };
  }
  const [width, height] = [grid.width * best.unit, grid.height * best.unit];
  const margin = (clientWidth + GAP - best.columns * (width + GAP)) / 2;
  return Array.from({ length: count }, (_, index) => ({
    left: margin + (index % best.columns) * (width + GAP),
    top: Math.floor(index / best.columns) * (height + GAP),
    unit: best.unit,
  }));
}

/** With `dimDead`, the boards of snakes that have died fade, so that the living stand out. */
export function drawBoards(canvas, grid, boards, dimDead) {
  const pen = freshPen(canvas);
  const floor = mix(theme.line, theme.page, theme.light ? 0.4 : 0);
  layOut(canvas, grid, boards.length).forEach(({ left, top, unit }, index) => {
    const figures = boards[index];
    const corner = [left, top].map((at) => Math.round(at * devicePixelRatio));
    const brush = new Brush(pen, grid, unit * devicePixelRatio, ...corner);
    pen.save();
    pen.beginPath();
    pen.rect(0, 0, grid.width, grid.height);
    pen.clip(); // On a board that wraps, a snake is also drawn beyond the edge.
    brush.cover(css(floor));
    drawGround(brush, figures);
    drawFigures(brush, figures, floor, boards.length > 1 ? { shades: 1 } : {});
    if (dimDead && isDead(figures[0])) brush.cover(css(theme.page, 0.65));
    pen.restore();
  });
}

/** The index of the board under a click, or -1. */
export function boardAt(canvas, grid, count, { offsetX, offsetY }) {
  const within = (at, from, cells, unit) => at >= from && at < from + cells * unit;
  return layOut(canvas, grid, count).findIndex(
    ({ left, top, unit }) =>
      within(offsetX, left, grid.width, unit) && within(offsetY, top, grid.height, unit),
  );
}
