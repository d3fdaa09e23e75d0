// Draws lines on a canvas. However many points a line has, its peaks and troughs are kept.

import { css, theme } from "./colors.js";
import { freshPen, textSize } from "./dom.js";
import { number } from "./numbers.js";

function rangeOf(lines, top) {
  let low = 0;
  let high = top ?? -Infinity;
  for (const { ys } of lines) {
    for (const y of ys) {
      if (y < low) low = y;
      if (y > high) high = y;
    }
  }
  return [low, high > low ? high : low + 1];
}

/** A line as [column, value] pairs, with only the least, most and last value of each column. */
function thinned({ xs, ys, holds }, columnOf, lastColumn) {
  const points = [];
  let value = null;
  for (let at = 0; at < xs.length; ) {
    const column = columnOf(xs[at]);
    if (holds && value !== null) points.push([column, value]);
    let [least, most] = [Infinity, -Infinity];
    for (; at < xs.length && columnOf(xs[at]) === column; at++) {
      if (ys[at] === null) continue;
      value = ys[at];
      least = Math.min(least, value);
      most = Math.max(most, value);
    }
    if (least < most) points.push([column, least], [column, most]);
    if (least <= most) points.push([column, value]);
  }
  if (holds && value !== null) points.push([lastColumn, value]);
  return points;
}

/**
 * Each line has rising `xs`, its `ys`, a `color`, and perhaps `faint`. One that `holds` keeps each
 * value until the next. The chart runs from `first` to `last`, and up to `top` at least.
 */
export function drawLines(canvas, lines, { first = 0, last, top, unit = "" }) {
  const pen = freshPen(canvas);
  const { clientWidth: width, clientHeight: height } = canvas;
  const [low, high] = rangeOf(lines, top);
  const letters = 0.8 * textSize();
  const columnOf = (x) => Math.round(((x - first) / Math.max(last - first, 1)) * width);
  const rowOf = (y) => height - 2 - ((y - low) / (high - low)) * (height - letters - 4);
  for (const line of lines) {
    pen.beginPath();
    for (const [column, y] of thinned(line, columnOf, width)) pen.lineTo(column, rowOf(y));
    pen.strokeStyle = css(line.color, line.faint ? 0.18 : 1);
    // Hairlines are much quicker to draw, and a crowd of thick ones would be a blur anyway.
    pen.lineWidth = line.faint || lines.length > 12 ? 1 / devicePixelRatio : letters / 7;
    pen.lineJoin = "bevel";
    pen.stroke();
  }
  Object.assign(pen, {
    fillStyle: css(theme.soft),
    font: `${letters}px system-ui`,
    textBaseline: "top",
  });
  pen.fillText(number(high) + unit, 0, 0);
  if (low < 0) pen.fillText(number(low) + unit, 0, height - letters);
  return `from ${number(low)}${unit} to ${number(high)}${unit}`;
}
