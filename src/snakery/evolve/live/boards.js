// Drawing boards. A board is [body, apples, score, end], with the head first.

const about = JSON.parse(document.getElementById("about").textContent);
const COLUMNS = 10,
  ROWS = 8;
const theme = getComputedStyle(document.documentElement);
const [PAGE, LINE, INK, SOFT, GREEN, GOLD, RED] = "page line ink soft green gold red"
  .split(" ")
  .map((name) => theme.getPropertyValue(`--${name}`));

/** A cleared pen that works in CSS pixels, and the canvas's size in them. */
function penOf(canvas) {
  const { clientWidth, clientHeight } = canvas;
  const width = Math.round(clientWidth * devicePixelRatio),
    height = Math.round(clientHeight * devicePixelRatio);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = canvas.getContext("2d");
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, clientWidth, clientHeight);
  pen.font = "11px system-ui";
  return [pen, clientWidth, clientHeight];
}

const pointOf = (cell) => [cell % about.width, Math.floor(cell / about.width)];

/** Rectangles only, one for each straight stretch: eighty stroked paths would be too slow. */
function drawBoard(pen, [body, apples, , end], left, top, unit) {
  const fill = (from, to, inset) => {
    const [x0, y0] = pointOf(Math.min(from, to)),
      [x1, y1] = pointOf(Math.max(from, to));
    const size = 1 - 2 * inset;
    const place = [left + (x0 + inset) * unit, top + (y0 + inset) * unit];
    pen.fillRect(...place, (x1 - x0 + size) * unit, (y1 - y0 + size) * unit);
  };
  const joined = (a, b) => {
    const [[x0, y0], [x1, y1]] = [pointOf(a), pointOf(b)];
    return Math.abs(x0 - x1) + Math.abs(y0 - y1) === 1;
  };

  pen.fillStyle = LINE;
  pen.fillRect(left, top, about.width * unit, about.height * unit);
  pen.fillStyle = RED;
  for (const apple of apples) fill(apple, apple, 0.08);
  pen.fillStyle = end === "won" ? GOLD : GREEN;
  for (let from = 0; from < body.length; ) {
    let to = from;
    const stride = body[from + 1] - body[from];
    while (body[to + 1] - body[to] === stride && joined(body[to], body[to + 1])) to++;
    fill(body[from], body[to], 0.16);
    from = Math.max(to, from + 1);
  }
  pen.fillStyle = INK;
  fill(body[0], body[0], 0.08);
}

/** The size of a cell, and the distance from one board to the next. */
function wallLayout(width, height) {
  const gap = 5;
  const unit = Math.min((width / COLUMNS - gap) / about.width, (height / ROWS - gap) / about.height);
  return { unit, across: about.width * unit + gap, down: about.height * unit + gap };
}

function drawWall(canvas, boards) {
  const [pen, width, height] = penOf(canvas);
  const { unit, across, down } = wallLayout(width, height);
  boards.forEach((board, index) => {
    const left = Math.round((index % COLUMNS) * across),
      top = Math.round(Math.floor(index / COLUMNS) * down);
    drawBoard(pen, board, left, top, unit);
    const [, , , end] = board;
    if (end && end !== "won") {
      pen.fillStyle = `${PAGE}b8`;
      pen.fillRect(left, top, about.width * unit, about.height * unit);
    }
  });
}

function boardAt(canvas, x, y) {
  const { across, down } = wallLayout(canvas.clientWidth, canvas.clientHeight);
  return x < COLUMNS * across ? Math.floor(y / down) * COLUMNS + Math.floor(x / across) : Infinity;
}

function drawCloseUp(canvas, board) {
  const [pen, width, height] = penOf(canvas);
  drawBoard(pen, board, 0, 0, Math.min(width / about.width, height / about.height));
}
