// Drawing on a board that lies somewhere on a canvas. Lengths are in cells.

export class Brush {
  /** `scale` is a cell's side, and `left` and `top` the board's corner, in the canvas's pixels. */
  constructor(pen, grid, scale, left = 0, top = 0) {
    Object.assign(this, { pen, grid, scale, left, top });
    pen.lineCap = "round";
    pen.lineJoin = "round";
    this.moveOrigin(0, 0, 1);
  }

  moveOrigin(x, y, size) {
    const { scale, left, top } = this;
    this.pen.setTransform(scale * size, 0, 0, scale * size, left + x * scale, top + y * scale);
  }

  /** Calls `draw` with the cell's square as the unit square, and again across any edge. */
  onCell(cell, size, draw) {
    const { width, height, wrap } = this.grid;
    const [x, y] = this.grid.point(cell);
    for (const left of wrap && x + size > width ? [x, x - width] : [x]) {
      for (const top of wrap && y + size > height ? [y, y - height] : [y]) {
        this.moveOrigin(left, top, size);
        draw();
      }
    }
    this.moveOrigin(0, 0, 1);
  }

  tint(cells, size, style) {
    this.pen.fillStyle = style;
    for (const cell of cells) this.onCell(cell, size, () => this.pen.fillRect(0, 0, 1, 1));
  }

  cover(style) {
    this.pen.fillStyle = style;
    this.pen.fillRect(0, 0, this.grid.width, this.grid.height);
  }

  /** Adds a line from a cell's centre to the path, and again if it crosses an edge. */
  line(cell, [right, down], size) {
    const { pen, grid } = this;
    const [x, y] = grid.point(cell);
    const copies = (at, gap, side) => {
      if (grid.wrap && at + gap < 0) return [at, at + side];
      return grid.wrap && Math.max(at, at + gap) + size > side ? [at, at - side] : [at];
    };
    for (const left of copies(x, right, grid.width)) {
      for (const top of copies(y, down, grid.height)) {
        pen.moveTo(left + size / 2, top + size / 2);
        pen.lineTo(left + size / 2 + right + 1e-4, top + size / 2 + down);
      }
    }
  }

  link(from, to, size) {
    this.line(from, this.grid.offset(from, to), size);
  }

  stroke(width, style, trace) {
    this.pen.beginPath();
    trace();
    this.pen.lineWidth = width;
    this.pen.strokeStyle = style;
    this.pen.stroke();
  }

  ring(cell, size, margin, style) {
    const [x, y] = this.grid.point(cell);
    const circle = () =>
      this.pen.arc(x + size / 2, y + size / 2, size / 2 + margin, 0, 2 * Math.PI);
    this.stroke(Math.min(0.16, 6 / this.scale), style, circle);
  }
}
