// The lists beside the board. Names only ever enter the page as text.

const MOVES = ["up", "right", "down", "left"];
const LISTED_DEATHS = 80;

const $ = (id) => document.getElementById(id);

function icon({ kind, color, ground }) {
  if (ground) return element("i", { style: `background: ${css(color, 0.5)}; border-radius: 0` });
  if (kind === "snake") return element("i", { style: `background: ${css(color)}` });
  const canvas = element("canvas", { width: 28, height: 28 }),
    pen = canvas.getContext("2d");
  pen.scale(28, 28);
  SHAPES[kind](pen, color);
  return canvas;
}

function row(tag, figure, name, note = "", value = "") {
  const parts = [
    element("span", { className: "name" }, name),
    element("span", { className: "note" }, note),
    element("span", {}, value),
  ];
  return element(tag, { className: "row" }, ...(figure ? [icon(figure)] : []), ...parts);
}

const healthBar = (value) => element("progress", { max: 100, value, ariaLabel: "Health" });

class Panel {
  /** Rows are kept from frame to frame, since a click is lost if its button is replaced. */
  rows = new Map();
  listed = [];

  constructor(frameLog, about, toggleFollow, visit) {
    Object.assign(this, { frameLog, about, toggleFollow, visit });
    const looks = frameLog.tracks.flatMap((track) => [...new Set(track.looks)]);
    const named = new Map(
      looks.filter((look) => look.kind !== "snake" && look.name).map((look) => [look.name, look]),
    );
    $("legend").append(
      ...[...named.values()].slice(0, 24).map((look) => row("div", look, look.name)),
    );
  }

  draw(frame, figures, follow) {
    const snakes = [...figures.entries()].filter(([, figure]) => figure.kind === "snake");
    const result = this.frameLog.resultAt(frame),
      [title, measure] = $("heading").children;
    title.textContent = result ? "Result" : "Snakes";
    measure.textContent = result ? "Score" : this.frameLog.measure;
    const verdict = result ? this.frameLog.verdict : "";
    if ($("verdict").textContent !== verdict) $("verdict").textContent = verdict;
    const ranked =
      result ??
      snakes
        .sort(([, a], [, b]) => b.score - a.score)
        .map(([index, snake]) => ({ ...snake, index, score: number(snake.score) }));
    this.drawSnakes(ranked, figures, follow);
    this.drawReadings(frame, figures, snakes.length === 1 ? snakes[0][0] : follow);
    this.drawDeaths(frame, follow);
  }

  /** Only a result has places. Its `index` is null for a player with no snake of that name. */
  drawSnakes(ranked, figures, follow) {
    const shown = new Set(),
      list = $("snakes");
    ranked.forEach(({ index, name, place, score, end, health }, at) => {
      const key = `${index} ${name}`;
      if (!this.rows.has(key)) {
        this.rows.set(key, list.appendChild(row("button", figures[index], name)));
        this.rows.get(key).onclick = () => this.toggleFollow(index);
      }
      const line = this.rows.get(key),
        [label, note, value] = [...line.children].slice(-3);
      shown.add(line);
      line.style.order = at;
      // A result is also put in order in the page itself, for screen readers and for copying.
      if (place && list.children[at] !== line) list.insertBefore(line, list.children[at]);
      line.classList.toggle("out", !place && isDead({ end }));
      line.setAttribute("aria-pressed", follow !== null && index === follow);
      label.textContent = place && ranked.length > 1 ? `${place}. ${name}` : name;
      note.replaceChildren(end ?? (health === undefined ? "" : healthBar(health)));
      value.textContent = score;
    });
    for (const line of this.rows.values()) line.hidden = !shown.has(line);
  }

  drawReadings(frame, figures, focus) {
    const snake = figures[focus],
      reasoning = this.frameLog.reasoning(frame, focus);
    const reading = (name, value, note) => row("div", null, name, note, value);
    const gauges = this.frameLog.gauges[frame].map(([name, value, max]) =>
      max > 0
        ? reading(name, `${number(value)} / ${number(max)}`, element("progress", { max, value }))
        : reading(name, number(value)),
    );
    const { measure } = this.frameLog;
    $("readings").replaceChildren(
      ...(snake ? [reading(measure, number(snake.score))] : []),
      ...(snake && measure !== "Length" ? [reading("Length", number(snake.cells.length))] : []),
      ...(snake?.health >= 0 ? [reading("Health", snake.health, healthBar(snake.health))] : []),
      ...gauges,
      ...(reasoning?.mode ? [reading("Mode", reasoning.mode)] : []),
      ...Object.entries(reasoning?.values ?? {}).map(([move, value]) =>
        reading(`Value of ${MOVES[move] ?? "no move"}`, number(value)),
      ),
      ...(snake ? [] : [element("div", { className: "row soft" }, "Click a snake to follow it.")]),
    );
    const fault = snake?.end === "fault" && this.about.faults[snake.name];
    Object.assign($("fault"), { hidden: !fault, textContent: fault || "" });
  }

  /** A game with respawning has too many to list, so these are the ones around this frame. */
  drawDeaths(frame, follow) {
    const deaths = this.frameLog.deaths.filter((death) => follow === null || death.index === follow);
    const past = deaths.filter((death) => death.frame <= frame).length,
      half = LISTED_DEATHS / 2;
    const first = Math.max(0, Math.floor(past / half) * half - half / 2),
      key = `${follow} ${first}`;
    if (key !== this.listedKey) {
      this.listedKey = key;
      this.listed = deaths.slice(first, first + LISTED_DEATHS).map((death) => {
        const line = row(
          "button",
          death.look,
          death.look.name,
          death.cause,
          number(this.frameLog.ticks[death.frame]),
        );
        line.onclick = () => this.visit(death);
        return [death, line];
      });
      $("deaths").replaceChildren(...this.listed.map(([, line]) => line));
      if (!deaths.length) $("deaths").append(element("div", { className: "row soft" }, "None."));
    }
    for (const [death, line] of this.listed) line.classList.toggle("ahead", death.frame > frame);
  }
}
