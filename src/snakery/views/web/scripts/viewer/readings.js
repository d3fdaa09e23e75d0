// What is known of the snake in focus: its numbers, its reasoning, its fault and its prints.

import { $, element, setText } from "../dom.js";
import { number } from "../numbers.js";
import { bar, remark, row } from "./rows.js";

const LEGEND_ROWS = 24;
/** With nobody followed, only this many snakes' prints are shown. */
const PRINTERS = 8;

const reading = (name, value, note) => row("div", null, name, note, value);

function snakeRows(snake, measure) {
  return [
    reading(measure, number(snake.score)),
    ...(measure === "Length" ? [] : [reading("Length", number(snake.cells.length))]),
    ...(snake.health === undefined
      ? []
      : [reading("Health", snake.health, bar("Health", snake.health, 100))]),
  ];
}

function gaugeRow([name, value, max]) {
  if (!(max > 0)) return reading(name, number(value));
  return reading(name, `${number(value)} / ${number(max)}`, bar(name, value, max));
}

function reasoningRows({ mode, values, unit }, moves) {
  const valueRow = ([move, value]) =>
    reading(`Value of ${moves[move] ?? "no move"}`, number(value) + unit);
  return [...(mode ? [reading("Mode", mode)] : []), ...Object.entries(values).map(valueRow)];
}

export function drawReadings({ frame, figures, focus, reasoning }, frameLog, about) {
  const snake = figures[focus];
  $("readings").replaceChildren(
    ...(snake ? snakeRows(snake, frameLog.measure) : []),
    ...frameLog.gauges[frame].map(gaugeRow),
    ...(reasoning.has(focus) ? reasoningRows(reasoning.get(focus), about.moves) : []),
    ...(snake ? [] : [remark("Click a snake or its name to follow it.")]),
  );
  // A custom mode may reorder its snakes, or rename them.
  const seat = about.players.indexOf(snake?.name);
  // A fault shows from the tick in which the bot was asked, which is before its snake is out.
  const next = snake && frameLog.tracks[focus].lookAt(frame + 1);
  const fault = [snake?.end, next?.end].includes("fault") && about.faults[seat < 0 ? focus : seat];
  const miss = about.misses?.[focus]?.[frameLog.ticks[frame]];
  const missed = miss ? `${snake.name} missed its move. ${miss}` : "";
  $("fault").hidden = !(fault || miss);
  setText($("fault"), fault ? `${snake.name} failed. ${fault}` : missed);
}

export function drawPrints({ frame, figures, focus }, frameLog) {
  $("printing").hidden = !frameLog.prints.size;
  if (!frameLog.prints.size) return;
  const latest = frameLog
    .latestPrints(frame)
    .filter(({ index }) => figures[index] && (focus ?? index) === index);
  const entries = latest
    .slice(0, PRINTERS)
    .flatMap(({ index, frame: when, text }) => [
      row("div", figures[index], figures[index].name, `tick ${number(frameLog.ticks[when])}`),
      element("pre", {}, text),
    ]);
  $("prints").replaceChildren(...(entries.length ? entries : [remark("Nothing so far.")]));
}

export function drawLegend(frameLog) {
  const looks = [...frameLog.legend.values()].slice(0, LEGEND_ROWS);
  $("legend").replaceChildren(...looks.map((look) => row("div", look, look.name)));
}
