// The fitness chart, and a network at work.

const BLUE = "#6cb6ff";
const short = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 }).format;

function drawChart(canvas, [generations, best, mean]) {
  const [pen, width, height] = penOf(canvas);
  if (!generations.length) return;
  const last = generations.at(-1);
  const low = Math.min(0, ...mean),
    high = Math.max(...best, low + 1e-9);
  for (const [values, color] of [
    [best, GOLD],
    [mean, GREEN],
  ]) {
    pen.beginPath();
    values.forEach((value, at) => {
      const x = ((generations[at] - 1) / Math.max(last - 1, 1)) * width;
      pen.lineTo(x, height - 18 - ((value - low) / (high - low)) * (height - 34));
    });
    Object.assign(pen, { strokeStyle: color, lineWidth: 1.3, lineJoin: "round" });
    pen.stroke();
  }
  Object.assign(pen, { fillStyle: SOFT, textAlign: "left" });
  pen.fillText(short(high), 0, 10);
  pen.fillText(short(low), 0, height - 3);
  pen.textAlign = "right";
  pen.fillText(`now ${short(best.at(-1))} and ${short(mean.at(-1))}`, width, 10);
  pen.fillText(`generation ${last.toLocaleString("en")}`, width, height - 3);
}

/** The turn that the outputs pick: the highest, and straight on in a tie. */
function turnOf(outputs) {
  const highest = Math.max(...outputs);
  return outputs.filter((value) => value === highest).length > 1 ? 1 : outputs.indexOf(highest);
}

/**
 * `layers[depth][pass][unit]` is a neuron's activity. A network that rates each move has three
 * passes, drawn side by side, with the signals of the one that wins.
 */
function drawNetwork(canvas, layers, weights) {
  const [pen, width, height] = penOf(canvas);
  const passes = layers[0].length,
    outputs = layers.at(-1).flat();
  const turn = turnOf(outputs),
    shown = passes > 1 ? turn : 0;
  const [left, right, top] = [150 + 46 * passes, width - 120, 18];
  const xOf = (depth) => left + ((right - left) * depth) / (layers.length - 1);
  const pitchOf = (count) => Math.min(44, (height - top) / count);
  const yOf = (unit, count) => (height + top) / 2 + (unit + 0.5 - count / 2) * pitchOf(count);
  const colorOf = (value) => (value < 0 ? BLUE : GREEN);
  // The three ratings of such a network are drawn as its three outputs.
  const columns = [...layers.slice(0, -1).map((layer) => layer[shown]), outputs];

  weights.forEach((matrix, depth) => {
    const [inputs, units] = [columns[depth], columns[depth + 1]];
    const signals = matrix.map((row, from) => row.map((weight) => weight * inputs[from]));
    const strongest = Math.max(1e-9, ...signals.map((row) => Math.max(...row.map(Math.abs))));
    signals.forEach((row, from) =>
      row.forEach((signal, to) => {
        pen.globalAlpha = (0.7 * Math.abs(signal)) / strongest;
        if (pen.globalAlpha < 0.04) return;
        pen.strokeStyle = colorOf(signal);
        pen.beginPath();
        pen.moveTo(xOf(depth), yOf(from, inputs.length));
        pen.lineTo(xOf(depth + 1), yOf(row.length < units.length ? turn : to, units.length));
        pen.stroke();
      }),
    );
  });

  columns.forEach((values, depth) => {
    const strongest = Math.max(1, ...(depth ? values.map(Math.abs) : []));
    values.forEach((value, unit) => {
      pen.beginPath();
      const radius = Math.min(9, pitchOf(values.length) * 0.38);
      pen.arc(xOf(depth), yOf(unit, values.length), radius, 0, 2 * Math.PI);
      Object.assign(pen, { globalAlpha: 1, fillStyle: PAGE, strokeStyle: SOFT });
      pen.fill();
      pen.stroke();
      pen.globalAlpha = Math.min(1, Math.abs(value) / strongest);
      pen.fillStyle = colorOf(value);
      pen.fill();
    });
  });

  const write = (text, x, y, color, textAlign) => {
    Object.assign(pen, { globalAlpha: 1, fillStyle: color, textAlign, textBaseline: "middle" });
    pen.fillText(text, x, y);
  };
  about.sensors.forEach((label, unit) => write(label, 0, yOf(unit, about.sensors.length), SOFT, "left"));
  layers[0].forEach((readings, pass) => {
    const x = left - 14 - 46 * (passes - 1 - pass),
      color = pass === shown ? INK : SOFT;
    if (passes > 1) write(about.turns[pass], x, 7, color, "right");
    readings.forEach((value, unit) =>
      write(value ? value.toFixed(2) : "·", x, yOf(unit, readings.length), color, "right"),
    );
  });
  outputs.forEach((value, unit) => {
    const color = unit === turn ? GOLD : SOFT;
    write(`${about.turns[unit]} ${short(value)}`, right + 16, yOf(unit, 3), color, "left");
  });
}
