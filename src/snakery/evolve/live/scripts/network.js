// Draws a network at work: its sensors' readings, its neurons, and the turn that it picks.

import { css, theme } from "../../../views/web/scripts/colors.js";
import { freshPen, textSize } from "../../../views/web/scripts/dom.js";
import { number } from "../../../views/web/scripts/numbers.js";

/** The neurons get at least this share of the width, and the text shrinks to leave it. */
const NEURONS_SHARE = 0.22;
/** These widths are in units of the text's size. */
const READING_WIDTH = 4.4;
const OUTPUT_WIDTH = 9;

const colorOf = (value) => (value < 0 ? theme.blue : theme.green);

/** The turn that the outputs pick: the highest, and straight on in a tie. */
function turnOf(outputs) {
  const highest = Math.max(...outputs);
  return outputs.filter((value) => value === highest).length > 1 ? 1 : outputs.indexOf(highest);
}

function layOut(pen, { clientWidth: width, clientHeight: height }, sensors, passes, depths) {
  pen.font = "100px system-ui";
  const labels = Math.max(...sensors.map((label) => pen.measureText(label).width)) / 100;
  const before = labels + READING_WIDTH * passes + 1;
  const across = ((1 - NEURONS_SHARE) * width) / (before + OUTPUT_WIDTH);
  const size = Math.min(textSize(), across, height / (1.1 * sensors.length + 2));
  const [left, right, top] = [before * size, width - OUTPUT_WIDTH * size, 1.5 * size];
  const pitchOf = (count) => Math.min(3 * textSize(), (height - top) / count);
  pen.font = `${size}px system-ui`;
  return {
    size,
    pitchOf,
    xOf: (depth) => left + ((right - left) * depth) / (depths - 1),
    yOf: (unit, count) => (height + top) / 2 + (unit + 0.5 - count / 2) * pitchOf(count),
  };
}

function drawSignals(pen, { xOf, yOf }, columns, weights, turn) {
  weights.forEach((matrix, depth) => {
    const [inputs, units] = [columns[depth], columns[depth + 1]];
    const signals = matrix.map((row, from) => row.map((weight) => weight * inputs[from]));
    const strongest = Math.max(1e-9, ...signals.map((row) => Math.max(...row.map(Math.abs))));
    for (const [from, row] of signals.entries()) {
      for (const [to, signal] of row.entries()) {
        const alpha = (0.7 * Math.abs(signal)) / strongest;
        if (alpha < 0.04) continue;
        pen.strokeStyle = css(colorOf(signal), alpha);
        pen.beginPath();
        pen.moveTo(xOf(depth), yOf(from, inputs.length));
        pen.lineTo(xOf(depth + 1), yOf(row.length < units.length ? turn : to, units.length));
        pen.stroke();
      }
    }
  });
}

function drawNeurons(pen, { size, pitchOf, xOf, yOf }, columns) {
  columns.forEach((values, depth) => {
    const strongest = Math.max(1, ...(depth ? values.map(Math.abs) : []));
    const radius = Math.min(0.65 * size, pitchOf(values.length) * 0.38);
    values.forEach((value, unit) => {
      pen.beginPath();
      pen.arc(xOf(depth), yOf(unit, values.length), radius, 0, 2 * Math.PI);
      Object.assign(pen, { fillStyle: css(theme.page), strokeStyle: css(theme.soft) });
      pen.fill();
      pen.stroke();
      pen.fillStyle = css(colorOf(value), Math.min(1, Math.abs(value) / strongest));
      pen.fill();
    });
  });
}

/**
 * `layers[depth][pass][unit]` is a neuron's activity. A network that rates each move has three
 * passes, drawn side by side, with the signals of the one that wins.
 */
export function drawNetwork(canvas, { sensors, turns }, layers, weights) {
  const pen = freshPen(canvas);
  const passes = layers[0].length;
  const outputs = layers.at(-1).flat();
  const turn = turnOf(outputs);
  const shown = passes > 1 ? turn : 0;
  const layout = layOut(pen, canvas, sensors, passes, layers.length);
  // The three ratings of such a network are drawn as its three outputs.
  const columns = [...layers.slice(0, -1).map((layer) => layer[shown]), outputs];
  drawSignals(pen, layout, columns, weights, turn);
  drawNeurons(pen, layout, columns);

  const { size, xOf, yOf } = layout;
  const write = (text, x, y, color, textAlign) => {
    Object.assign(pen, { fillStyle: css(color), textAlign, textBaseline: "middle" });
    pen.fillText(text, x, y);
  };
  for (const [unit, label] of sensors.entries())
    write(label, 0, yOf(unit, sensors.length), theme.soft, "left");
  for (const [pass, readings] of layers[0].entries()) {
    const x = xOf(0) - size * (1 + READING_WIDTH * (passes - 1 - pass));
    const color = pass === shown ? theme.ink : theme.soft;
    if (passes > 1) write(turns[pass], x, 0.7 * size, color, "right");
    for (const [unit, value] of readings.entries()) {
      write(value ? value.toFixed(2) : "·", x, yOf(unit, readings.length), color, "right");
    }
  }
  for (const [unit, value] of outputs.entries()) {
    const words = `${turns[unit]} ${number(Math.round(100 * value) / 100)}`;
    write(
      words,
      xOf(layers.length - 1) + size,
      yOf(unit, 3),
      unit === turn ? theme.gold : theme.soft,
      "left",
    );
  }
}
