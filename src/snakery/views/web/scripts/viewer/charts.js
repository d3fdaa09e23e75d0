// Charts over the whole game. Each is plotted once, and a cursor moves over a copy.

import { css, theme, tone } from "../colors.js";
import { $, element } from "../dom.js";
import { drawLines } from "../line_chart.js";

class Chart {
  /** `seek` is given a share of the game. */
  constructor(title, seek) {
    const canvas = element("canvas", { role: "img" });
    Object.assign(this, { title, canvas, plotted: element("canvas") });
    $("charts").append(
      element("section", { className: "card chart" }, element("h2", {}, title), canvas),
    );
    const seekTo = ({ offsetX }) => seek(offsetX / canvas.clientWidth);
    canvas.onclick = seekTo;
    canvas.onpointermove = (event) => {
      // A finger that moves over a chart is scrolling the page.
      if (event.buttons === 1 && event.pointerType === "mouse") seekTo(event);
    };
  }

  plot(lines, axes) {
    const { canvas, plotted } = this;
    const followedLast = lines.sort((a, b) => Boolean(b.faint) - Boolean(a.faint));
    canvas.ariaLabel = `${this.title} over the game, ${drawLines(canvas, followedLast, axes)}`;
    Object.assign(plotted, { width: canvas.width, height: canvas.height });
    plotted.getContext("2d").drawImage(canvas, 0, 0);
  }

  draw(share) {
    const { width, height } = this.canvas;
    const pen = this.canvas.getContext("2d");
    pen.reset();
    pen.drawImage(this.plotted, 0, 0);
    pen.fillStyle = css(theme.ink, 0.55);
    pen.fillRect(share * (width - devicePixelRatio), 0, devicePixelRatio, height);
  }
}

/** The chances of winning, the game's measure, length, and one chart for each gauge. */
export class Charts {
  charts = new Map();

  constructor(frameLog, chances, seek) {
    Object.assign(this, { frameLog, chances, seek });
  }

  plot(follow) {
    const { tracks, ticks, snakes, measure, gaugeLines } = this.frameLog;
    const look = (index) => ({
      color: tone(tracks[index].looks.find(({ kind }) => kind === "snake").color),
      faint: (follow ?? index) !== index,
    });
    const ofSnakes = (column) =>
      [...snakes].map((index) => ({
        xs: tracks[index].frames,
        ys: tracks[index][column],
        holds: true,
        ...look(index),
      }));
    if (this.chances.length) {
      const ofSeat = (own, seat) => ({
        xs: [...ticks.keys()],
        ys: ticks.map((tick) => own[tick] ?? null),
        ...look(seat),
      });
      this.plotOne("Chance of winning", this.chances.map(ofSeat), { top: 100, unit: "%" });
    }
    this.plotOne(measure, ofSnakes("scores"));
    if (measure !== "Length") this.plotOne("Length", ofSnakes("lengths"));
    for (const [name, line] of gaugeLines)
      this.plotOne(name, [{ ...line, color: theme.gold }], {}, "gauge");
  }

  /** A gauge may have the name of another chart, so its `family` tells them apart. */
  plotOne(title, lines, axes = {}, family = "") {
    const key = `${family} ${title}`;
    const seek = (share) => this.seek(Math.round(share * this.frameLog.last));
    if (!this.charts.has(key)) this.charts.set(key, new Chart(title, seek));
    this.charts.get(key).plot(lines, { last: this.frameLog.last, ...axes });
  }

  draw({ frame }) {
    for (const chart of this.charts.values()) chart.draw(frame / Math.max(this.frameLog.last, 1));
  }
}
