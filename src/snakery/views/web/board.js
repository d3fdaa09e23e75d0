// Draws a frame. Lengths are in cells: the canvas is scaled to the board.

const STEPS = [
  [0, -1],
  [1, 0],
  [0, 1],
  [-1, 0],
];
const WHITE = [255, 255, 255],
  BLACK = [0, 0, 0],
  GOLD = [255, 209, 102];
const SHADES = 16,
  TRAIL_FRAMES = 12,
  SPLASH_FRAMES = 8;

const css = (color, alpha = 1) => `rgb(${color.join(" ")} / ${alpha})`;
const mix = (color, other, share) => color.map((part, at) => part + (other[at] - part) * share);

function disc(pen, x, y, radius, fill) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fillStyle = fill;
  pen.fill();
}

function polygon(pen, corners, fill) {
  pen.beginPath();
  for (const [x, y] of corners) pen.lineTo(x, y);
  pen.fillStyle = fill;
  pen.fill();
}

/** Each kind's shape, in the unit square. */
const SHAPES = {
  food(pen, color) {
    disc(pen, 0.5, 0.53, 0.36, css(color));
    disc(pen, 0.38, 0.42, 0.08, css(WHITE, 0.5));
    polygon(
      pen,
      [
        [0.5, 0.2],
        [0.58, 0.04],
        [0.78, 0.04],
        [0.7, 0.2],
      ],
      "#6ec85a",
    );
  },
  bonus(pen, color) {
    const corner = (_, at) => {
      const radius = at % 2 ? 0.25 : 0.52,
        angle = (at * Math.PI) / 5;
      return [0.5 + radius * Math.sin(angle), 0.54 - radius * Math.cos(angle)];
    };
    polygon(pen, Array.from({ length: 10 }, corner), css(color));
  },
  hazard(pen, color) {
    polygon(
      pen,
      [
        [0.5, 0.02],
        [1, 0.94],
        [0, 0.94],
      ],
      css(color),
    );
    pen.fillStyle = css(BLACK, 0.8);
    pen.fillRect(0.45, 0.34, 0.1, 0.32);
    pen.fillRect(0.45, 0.73, 0.1, 0.1);
  },
  obstacle(pen, color) {
    pen.fillStyle = css(mix(color, WHITE, 0.16));
    pen.fillRect(0.03, 0.03, 0.94, 0.94);
    pen.fillStyle = css(color);
    pen.fillRect(0.13, 0.13, 0.74, 0.74);
  },
};

class Board {
  constructor(canvas, frameLog, about) {
    Object.assign(this, { canvas, frameLog, about, pen: canvas.getContext("2d") });
  }

  fit() {
    const { canvas, frameLog, about } = this,
      room = canvas.parentElement.getBoundingClientRect();
    const cell = Math.min(room.width / frameLog.width, room.height / frameLog.height);
    canvas.style.width = `${cell * frameLog.width}px`;
    canvas.style.outline = `2px ${frameLog.wrap ? "dashed" : "solid"} ${css(about.colors.border, 0.6)}`;
    this.scale = Math.max(1, Math.round(cell * devicePixelRatio));
    canvas.width = frameLog.width * this.scale;
    canvas.height = frameLog.height * this.scale;
    this.scenery = this.drawScenery();
  }

  drawScenery() {
    const {
      canvas: { width, height },
      frameLog,
      scale,
      about,
    } = this;
    const scenery = Object.assign(document.createElement("canvas"), { width, height });
    const pen = scenery.getContext("2d");
    pen.fillStyle = css(about.colors.ground);
    pen.fillRect(0, 0, width, height);
    for (let star = about.stars ? (width * height) / 2500 : 0; star > 0; star--) {
      const glow = css(WHITE, 0.1 + Math.random() / 2);
      disc(pen, Math.random() * width, Math.random() * height, 0.4 + Math.random() * 0.7, glow);
    }
    pen.fillStyle = css(WHITE, 0.022);
    for (let y = 0; y < frameLog.height && scale >= 14 && !about.stars; y++) {
      for (let x = y % 2; x < frameLog.width; x += 2) pen.fillRect(x * scale, y * scale, scale, scale);
    }
    return scenery;
  }

  point(cell) {
    return [cell % this.frameLog.width, Math.floor(cell / this.frameLog.width)];
  }

  /** From one cell to another, by the shortest way round. */
  offset(from, to) {
    const { width, height, wrap } = this.frameLog,
      [x, y] = this.point(from),
      [toX, toY] = this.point(to);
    const short = (gap, size) => (wrap ? gap - size * Math.round(gap / size) : gap);
    return [short(toX - x, width), short(toY - y, height)];
  }

  /** The living or dead snake with a cell nearest to a click, if one is close. */
  snakeAt(event, figures) {
    const box = this.canvas.getBoundingClientRect(),
      cell = box.width / this.frameLog.width;
    const x = (event.clientX - box.left) / cell - 0.5,
      y = (event.clientY - box.top) / cell - 0.5;
    const near = ([atX, atY]) => Math.hypot(atX - x, atY - y) < 1.5;
    const found = figures.findIndex(
      (f) => f.kind === "snake" && f.cells.some((c) => near(this.point(c))),
    );
    return found < 0 ? null : found;
  }

  draw(frame, figures, { follow, sight, reasons }) {
    const { pen, frameLog, scale } = this,
      followed = figures[follow],
      head = followed?.cells[0];
    pen.resetTransform();
    pen.drawImage(this.scenery, 0, 0);
    pen.scale(scale, scale);
    pen.lineCap = pen.lineJoin = "round";

    const looking = head !== undefined && (!isDead(followed) || followed.crash != null);
    const limited = sight && looking && followed.sight !== undefined;
    const seen = (cell) => !limited || Math.hypot(...this.offset(head, cell)) < followed.sight;
    for (const figure of figures) if (figure.ground) this.drawGround(figure);
    if (limited) this.drawFog(seen);
    figures.forEach((figure, index) => {
      if (figure.ground) return;
      if (figure.kind !== "snake") return this.drawItem(figure, seen);
      if (this.about.trails)
        this.drawTrail(figure, frameLog.tracks[index].recentHeads(frame, TRAIL_FRAMES), seen);
    });
    const snakes = figures.filter((figure) => figure.kind === "snake");
    for (const snake of snakes.sort((a, b) => isDead(b) - isDead(a))) {
      this.drawSnake(snake, snake === followed ? () => true : seen);
    }
    figures.forEach((figure, index) => {
      const reasoning = reasons && (follow ?? index) === index && frameLog.reasoning(frame, index);
      if (reasoning && figure.cells.length) this.drawReasoning(figure, reasoning);
    });
    for (const { frame: when, look } of frameLog.deaths) {
      const age = (frame - when) / SPLASH_FRAMES;
      if (age < 0) break;
      if (age < 1 && look.crash != null) {
        this.ring(
          look.crash,
          look.thickness ?? 1,
          0.3 + age,
          css(mix(this.about.colors.crash, WHITE, 0.25), 1 - age),
        );
      }
    }
    if (head !== undefined && snakes.length > 1)
      this.ring(head, followed.thickness, 0.6, css(GOLD));
  }

  /** Calls `draw` with the origin at the cell, and again wherever its square shows across an edge. */
  onCell(cell, size, draw) {
    const {
        pen,
        frameLog: { width, height, wrap },
      } = this,
      [x, y] = this.point(cell);
    for (const left of wrap && x + size > width ? [x, x - width] : [x]) {
      for (const top of wrap && y + size > height ? [y, y - height] : [y]) {
        pen.setTransform(
          this.scale * size,
          0,
          0,
          this.scale * size,
          left * this.scale,
          top * this.scale,
        );
        draw();
      }
    }
    pen.setTransform(this.scale, 0, 0, this.scale, 0, 0);
  }

  /** Adds a line between two cells' centres to the path, with its other end across any edge. */
  link(from, to, size) {
    const {
        pen,
        frameLog: { width, height, wrap },
      } = this,
      [x, y] = this.point(from),
      [right, down] = this.offset(from, to);
    const shifts = (at, gap, side) =>
      !wrap
        ? [0]
        : at + gap < 0
          ? [0, side]
          : Math.max(at, at + gap) + size > side
            ? [0, -side]
            : [0];
    for (const left of shifts(x, right, width)) {
      for (const top of shifts(y, down, height)) {
        pen.moveTo(x + left + size / 2, y + top + size / 2);
        pen.lineTo(x + left + size / 2 + right + 1e-4, y + top + size / 2 + down);
      }
    }
  }

  stroke(width, style, trace) {
    const { pen } = this;
    pen.beginPath();
    trace();
    Object.assign(pen, { lineWidth: width, strokeStyle: style });
    pen.stroke();
  }

  ring(cell, size, margin, style) {
    const [x, y] = this.point(cell);
    this.stroke(0.16, style, () =>
      this.pen.arc(x + size / 2, y + size / 2, size / 2 + margin, 0, 2 * Math.PI),
    );
  }

  drawFog(seen) {
    const {
      pen,
      frameLog: { width, height },
    } = this;
    pen.fillStyle = css(BLACK, 0.6);
    for (let y = 0; y < height; y++) {
      for (let x = 0, from = 0; x <= width; x++) {
        if (x < width && !seen(y * width + x)) continue;
        if (x > from) pen.fillRect(from, y, x - from, 1);
        from = x + 1;
      }
    }
  }

  drawGround({ color, cells, thickness }) {
    this.pen.fillStyle = css(mix(this.about.colors.ground, color, 0.35));
    for (const cell of cells) this.onCell(cell, thickness, () => this.pen.fillRect(0, 0, 1, 1));
  }

  /** `sight` limits what blocks the way. Food is never hidden. */
  drawItem({ kind, color, cells, thickness }, seen) {
    for (const cell of cells) {
      this.pen.globalAlpha = kind === "food" || seen(cell) ? 1 : 0.15;
      this.onCell(cell, thickness, () => SHAPES[kind](this.pen, color));
    }
    this.pen.globalAlpha = 1;
  }

  drawTrail({ color, thickness }, heads, seen) {
    heads.slice(1).forEach((cell, age) => {
      const alpha = (seen(cell) ? 0.6 : 0.1) * (1 - age / TRAIL_FRAMES);
      this.stroke(0.3, css(color, alpha), () => this.link(heads[age], cell, thickness));
    });
  }

  drawSnake(snake, seen) {
    const {
        pen,
        about: {
          colors: { ground },
        },
      } = this,
      { cells, thickness } = snake;
    if (!cells.length) return;
    const color = mix(snake.color, ground, isDead(snake) ? 0.5 : 0),
      part = Math.ceil(cells.length / SHADES);
    const adjacent = (a, b) => Math.hypot(...this.offset(a, b)) <= 1;
    for (let first = part * Math.floor((cells.length - 1) / part); first >= 0; first -= part) {
      const shade = mix(color, ground, (0.4 * first) / Math.max(cells.length, SHADES));
      for (const visible of [false, true]) {
        this.stroke(thickness - 0.2, css(visible ? shade : mix(shade, BLACK, 0.8)), () => {
          for (let at = first; at < Math.min(first + part, cells.length); at++) {
            const cell = cells[at],
              next = cells[at + 1] ?? cell;
            const joined = adjacent(cell, next) && seen(next) === visible;
            if (seen(cell) === visible) this.link(cell, joined ? next : cell, thickness);
          }
        });
      }
    }
    if (!seen(cells[0])) return;
    const [x, y] = STEPS[snake.heading];
    this.onCell(cells[0], thickness, () => {
      disc(pen, 0.5, 0.5, 0.48, css(mix(color, WHITE, 0.12)));
      for (const side of [-0.21, 0.21]) {
        const eyeX = 0.5 + 0.12 * x + side * y,
          eyeY = 0.5 + 0.12 * y + side * x;
        if (!isDead(snake)) disc(pen, eyeX, eyeY, 0.16, "#fff");
        disc(pen, eyeX + 0.04 * x, eyeY + 0.04 * y, 0.095, "#101412");
      }
    });
  }

  drawReasoning({ color, cells, thickness }, { path, values }) {
    const {
        pen,
        frameLog: { width, height, wrap },
      } = this,
      [headX, headY] = this.point(cells[0]);
    this.stroke(0.12, css(mix(color, WHITE, 0.6), 0.6), () => {
      path.forEach((cell, at) => this.link(path[at - 1] ?? cells[0], cell, thickness));
    });
    const valued = Object.entries(values).filter(([move, value]) => STEPS[move] && value !== null);
    const numbers = valued.map(([, value]) => value),
      low = Math.min(...numbers),
      high = Math.max(...numbers);
    for (const [move, value] of valued) {
      const share = high > low ? (value - low) / (high - low) : 0.5;
      const x = headX + thickness * (0.5 + STEPS[move][0]),
        y = headY + thickness * (0.5 + STEPS[move][1]);
      const [atX, atY] = wrap ? [(x + width) % width, (y + height) % height] : [x, y];
      disc(pen, atX, atY, 0.13 + 0.18 * share, css(GOLD, 0.35 + 0.65 * share));
    }
  }
}
