// The list of an analysis's mistakes, each of which leads to the position that it was made in.

import { $, element } from "../dom.js";
import { remark } from "./rows.js";

export class MistakeList {
  constructor(mistakes, visit) {
    this.lines = mistakes.map((mistake) => {
      const line = element("button", { className: "row" }, mistake.words);
      line.onclick = () => visit(mistake);
      return [mistake, line];
    });
    const lines = this.lines.map(([, line]) => line);
    $("mistakes")?.append(...(lines.length ? lines : [remark("None was found.")]));
  }

  draw({ mistakes }) {
    for (const [mistake, line] of this.lines) line.ariaCurrent = mistakes.includes(mistake);
  }
}
