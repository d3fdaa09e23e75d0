// The viewer's buttons, menus and keys.

import { $ } from "../dom.js";
import { onKeys } from "../keys.js";
import { clamp, number } from "../numbers.js";

const SPEEDS = [1, 2, 5, 10, 25, 50, 100, 250, 1000, 5000];

export function setUpControls(view, startingSpeed) {
  const menu = $("speed");
  for (const speed of [...new Set([...SPEEDS, startingSpeed])].sort((a, b) => a - b)) {
    menu.add(new Option(`${number(speed)} ticks/s`, speed, false, speed === startingSpeed));
  }
  const changeSpeed = (by) => () => {
    menu.selectedIndex = clamp(menu.selectedIndex + by, 0, menu.length - 1);
  };
  const step = (by) => () => view.stopAt(view.frame + by, false);
  const nextDeath = () => {
    const death = view.deaths.next(view.frame, view.follow);
    if (death) view.stopAt(death.frame, false);
  };

  $("play").onclick = () => view.togglePlay();
  $("back").onclick = step(-1);
  $("step").onclick = step(1);
  $("scrub").oninput = () => view.stopAt($("scrub").valueAsNumber);
  for (const id of ["names", "sight", "reasons"]) $(id).onchange = () => view.draw();
  $("board").onclick = (event) => view.setFollow(view.stage.snakeAt(event));
  $("dismiss").onclick = () => {
    step(0)();
    $("play").focus();
  };
  onKeys({
    " ": () => view.togglePlay(),
    ArrowLeft: step(-1),
    b: step(-1),
    ArrowRight: step(1),
    Home: () => view.stopAt(0),
    End: () => view.stopAt(view.frameLog.last),
    "+": changeSpeed(1),
    "=": changeSpeed(1),
    "-": changeSpeed(-1),
    d: nextDeath,
    n: () => $("names").click(),
    Escape: () => ($("closing").hidden ? view.setFollow(null) : step(0)()),
  });
}
