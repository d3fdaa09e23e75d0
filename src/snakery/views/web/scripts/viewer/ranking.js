// The list of players, in order of the game's measure, and at the end in order of the result.

import { isDead } from "../board.js";
import { css, theme, tone } from "../colors.js";
import { $, setText } from "../dom.js";
import { number } from "../numbers.js";
import { bar, row, setName } from "./rows.js";

/** More players than this are listed in two columns. */
const CROWD = 20;

export const placed = ({ place, name }, count) => (place && count > 1 ? `${place}. ${name}` : name);

/** Its rows stay where they are and change their text, so Tab and a click go by the screen. */
export class Ranking {
  /** Only a result has places. A player's `index` is null if no snake has its name. */
  shown = [];

  constructor(frameLog, toggleFollow) {
    Object.assign(this, { frameLog, toggleFollow, list: $("snakes") });
  }

  draw({ frame, figures, follow }) {
    const result = this.frameLog.resultAt(frame);
    const [title, measure] = $("heading").children;
    setText(title, result ? "Result" : "Snakes");
    setText(measure, result ? "Score" : this.frameLog.measure);
    const rows = this.list.children;
    const focused = this.shown[[...rows].indexOf(document.activeElement)]?.index;
    this.shown = result?.rows ?? byMeasure(figures);
    document.body.classList.toggle("crowded", this.shown.length > CROWD);
    while (rows.length > this.shown.length) this.list.lastChild.remove();
    while (rows.length < this.shown.length) this.list.append(this.newRow(rows.length));
    this.shown.forEach((player, at) => {
      this.fill(rows[at], player, figures[player.index], follow);
      if (player.index === focused) rows[at].focus({ preventScroll: true });
    });
  }

  newRow(at) {
    const line = row("button", { kind: "snake", color: theme.soft }, "");
    // The ranking may change between the press and the release.
    let pressed = null;
    line.onpointerdown = () => {
      pressed = this.shown[at];
    };
    line.onclick = ({ detail }) => this.toggleFollow(((detail && pressed) || this.shown[at]).index);
    return line;
  }

  fill(line, player, snake, follow) {
    const [dot, label, note, value] = line.children;
    const name = placed(player, this.shown.length);
    dot.style.background = css(snake ? tone(snake.color) : theme.soft);
    line.classList.toggle("out", !player.place && isDead(player));
    line.setAttribute("aria-pressed", follow !== null && player.index === follow);
    if (label.title !== name) setName(label, name);
    if (player.health !== undefined && !player.end)
      note.replaceChildren(bar("Health", player.health, 100));
    else if (note.firstElementChild) note.replaceChildren(player.end ?? "");
    else setText(note, player.end === "limit" ? "" : (player.end ?? ""));
    setText(value, player.score);
  }
}

function byMeasure(figures) {
  return figures
    .flatMap((figure, index) => (figure.kind === "snake" ? [{ ...figure, index }] : []))
    .sort((a, b) => b.score - a.score)
    .map((snake) => ({ ...snake, score: number(snake.score) }));
}
