// A board's geometry. A cell is y * width + x, counted from the top left.

/** The step that each move takes: up, right, down and left. */
export const STEPS = [
  [0, -1],
  [1, 0],
  [0, 1],
  [-1, 0],
];

export class Grid {
  constructor({ width, height, wrap }) {
    Object.assign(this, { width, height, wrap });
  }

  point(cell) {
    return [cell % this.width, Math.floor(cell / this.width)];
  }

  /** From one cell to another, by the shortest way round. */
  offset(from, to) {
    const [x, y] = this.point(from);
    const [toX, toY] = this.point(to);
    const short = (gap, size) => (this.wrap ? gap - size * Math.round(gap / size) : gap);
    return [short(toX - x, this.width), short(toY - y, this.height)];
  }

  squaredDistance(from, to) {
    const [right, down] = this.offset(from, to);
    return right * right + down * down;
  }

  /** The centre of the square that a move leads to. Beyond a wall, it is on the wall. */
  beside(cell, size, move) {
    const sides = [this.width, this.height];
    return this.point(cell).map((at, axis) => {
      const to = at + size * (0.5 + STEPS[move][axis]);
      return this.wrap ? (to + sides[axis]) % sides[axis] : Math.max(0, Math.min(to, sides[axis]));
    });
  }
}
