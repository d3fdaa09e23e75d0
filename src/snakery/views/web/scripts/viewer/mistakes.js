// An analysis's mistakes, or its verdicts, each of which leads to the position that it is about.

import { $, element } from "../dom.js";
import { remark } from "./rows.js";

export class MistakeList {
  constructor(id, mistakes, none, visit) {
    this.lines = mistakes.map((mistake) => {
      const line = element("button", { className: "row" }, mistake.words);
      line.onclick = () => visit(mistake);
      return [mistake, line];
    });
    const lines = this.lines.map(([, line]) => line);
    $(id)?.append(...(lines.length ? lines : [remark(none)]));
  }

  draw({ mistakes }) {
    for (const [mistake, line] of this.lines) line.ariaCurrent = mistakes.includes(mistake);
  }
}
