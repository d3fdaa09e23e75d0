// The live page's script: it asks for a frame, draws it, and asks again.

import { learnLightColors, theme } from "../../../views/web/scripts/colors.js";
import { $, setText } from "../../../views/web/scripts/dom.js";
import { Grid } from "../../../views/web/scripts/grid.js";
import { drawLines } from "../../../views/web/scripts/line_chart.js";
import { number } from "../../../views/web/scripts/numbers.js";
import { setUpFullScreen, setUpTheme } from "../../../views/web/scripts/screen.js";
import { setUpControls, showControls, showStopped } from "./controls.js";
import { enlarged, setUpFocus } from "./focus.js";
import { drawNetwork } from "./network.js";
import { askForFrame } from "./server.js";
import { drawBoards } from "./wall.js";

/** In words, these would be taken for the network's turns. */
const MOVES = ["↑", "→", "↓", "←"];
const ENDS = {
  won: "Won",
  wall: "Hit the wall",
  self: "Hit itself",
  starved: "Starved",
  limit: "Cut off",
};
const CHART_MS = 250;
const FRAME_MS = 22;
const RESUME_MS = 2000;

const about = JSON.parse($("about").textContent);
const grid = new Grid(about.board);
/** The latest of all that the trainer has sent. Weights and the chart come only when asked for. */
const known = { boards: [], chart: [[], [], []] };

function showGames() {
  const { generation, tick, boards, population, weights } = known;
  if (!generation) return;
  const snake = known.focus?.index === enlarged() ? known.focus : null;
  setText($("generation"), number(generation));
  setText($("tick"), tick);
  setText(
    $("shown"),
    boards.length < population
      ? `${boards.length} of ${number(population)} snakes shown`
      : `${population} snakes`,
  );
  setText($("alive"), boards.filter(([{ end }]) => !end).length);
  $("closeup").hidden = !snake;
  $("wall").hidden = Boolean(snake);
  if (!snake) return drawBoards($("wall"), grid, boards, true);

  const [{ score = 0, end }] = boards[snake.index];
  const state = end
    ? `${ENDS[end] ?? `Out: ${end}`}. Fitness ${number(snake.fitness)}.`
    : `Next move: ${MOVES[snake.move]}`;
  setText($("snake"), snake.index + 1);
  setText($("verdict"), `${about.measure} ${score}. ${state}`);
  drawBoards($("board"), grid, [boards[snake.index]], false);
  drawNetwork($("network"), about, snake.layers, weights);
}

function showChart() {
  const [xs, best, mean] = known.chart;
  if (!xs.length) return;
  const lines = [
    { xs, ys: best, color: theme.gold },
    { xs, ys: mean, color: theme.blue },
  ];
  const range = drawLines($("chart"), lines, { first: 1, last: xs.at(-1) });
  $("chart").ariaLabel = `${$("charted").textContent}, by generation, ${range}`;
  setText(
    $("fitness"),
    `Generation ${number(xs.at(-1))}: ${number(best.at(-1))} and ${number(mean.at(-1))}`,
  );
}

function redraw() {
  showGames();
  showChart();
}

async function followRun() {
  for (let charted = -Infinity, pictured = null; ; ) {
    // A hidden tab gets no animation frames, so it asks for nothing.
    const pauses = [
      new Promise((wake) => setTimeout(wake, FRAME_MS)),
      new Promise(requestAnimationFrame),
    ];
    const [focus, chart] = [enlarged(), performance.now() > charted + CHART_MS];
    const weightsOf = known.focus?.index === focus ? known.generation : 0;
    const frame = await askForFrame({ focus, weights_of: weightsOf, chart });
    if (!frame) return;
    Object.assign(known, frame);
    learnLightColors(frame.lightColors ?? []);
    showControls(frame);
    const picture = [frame.generation, frame.tick, frame.focus?.index].join();
    if (picture !== pictured) showGames();
    pictured = picture;
    if (chart) {
      showChart();
      charted = performance.now();
    }
    await Promise.all(pauses);
  }
}

setUpTheme(redraw);
setUpFullScreen();
setUpControls();
setUpFocus(grid, () => known.boards);
addEventListener("hashchange", showGames);
new ResizeObserver(() => requestAnimationFrame(redraw)).observe(document.querySelector("main"));
// Leaving the page cut its last request off, so one that Back restores would look stopped.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
await followRun();
showStopped();
// The run that answers may be another one, with another board, so the page is loaded afresh.
setInterval(async () => (await askForFrame({})) && location.reload(), RESUME_MS);
