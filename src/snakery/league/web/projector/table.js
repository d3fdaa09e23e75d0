// A table of players for a room. A long one turns its pages under headings that stay.

import { $, element, setText } from "../../../views/web/scripts/dom.js";

export const MOST_ROWS = 20;
const PAGE_MS = 8000;

export class Table {
  rows = [];
  page = 0;

  constructor() {
    setInterval(() => {
      this.page = (this.page + 1) % this.pages;
      this.show(this.rows);
    }, PAGE_MS);
  }

  get pages() {
    return Math.max(1, Math.ceil(this.rows.length / MOST_ROWS));
  }

  /** Each row has a `name`, and either a `status` or a `place`, `score`, `mean` and `interval`. */
  show(rows) {
    this.rows = rows;
    const length = Math.ceil(rows.length / this.pages);
    const first = (this.page % this.pages) * length;
    const shown = rows.slice(first, first + length);
    const scale = scaleOf(rows);
    $("rows").replaceChildren(...shown.map((row) => line(row, scale)));
    const part = `${first + 1} to ${first + shown.length} of ${rows.length}.`;
    setText($("shown"), this.pages > 1 ? part : "");
  }
}

/** Places a score along a bar. All pages have the same scale. */
function scaleOf(rows) {
  const ends = rows.flatMap(({ interval }) => interval ?? []).filter(Number.isFinite);
  const [low, high] = [Math.min(...ends), Math.max(...ends)];
  return (score) => `${high > low ? (100 * (score - low)) / (high - low) : 50}%`;
}

function line({ name, builtIn, status, place = "", score, mean, interval }, scale) {
  const cell = (className, content) => element("td", { className }, content);
  const cells = [cell("place", place), cell("player", name)];
  if (status) cells.push(element("td", { className: "score soft", colSpan: 2 }, status));
  else {
    const [low, high] = interval.map(scale);
    const style = `--low: ${low}; --mean: ${scale(mean)}; --high: ${high}`;
    cells.push(cell("", element("div", { className: "interval", style })), cell("score", score));
  }
  return element("tr", { className: builtIn ? "built-in" : "" }, ...cells);
}
