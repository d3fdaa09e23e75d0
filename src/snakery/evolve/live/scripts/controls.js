// The controls that steer the run. They show what the trainer says, so that every tab agrees.

import { $, setText } from "../../../views/web/scripts/dom.js";
import { onKeys } from "../../../views/web/scripts/keys.js";
import { number } from "../../../views/web/scripts/numbers.js";
import { post } from "./server.js";

const sliders = [...document.querySelectorAll("input[type=range]")];
/** How many of each slider's changes have yet to reach the trainer. */
const unanswered = new Map();
/** A frame that was asked for before a change was answered may have the old value. */
let answeredAt = 0;
let paused = false;

async function send(slider) {
  unanswered.set(slider, (unanswered.get(slider) ?? 0) + 1);
  await post("/sliders", { [slider.name]: +slider.value });
  unanswered.set(slider, unanswered.get(slider) - 1);
  answeredAt = performance.now();
}

/** After a pointer has used it, the arrow keys go back to stepping. */
function releaseAfterPointer(control, event) {
  let pointed = false;
  control.addEventListener("pointerdown", () => {
    pointed = true;
  });
  control.addEventListener(event, () => {
    if (pointed) control.blur();
    pointed = false;
  });
}

export function setUpControls() {
  const menu = $("speed");
  $("pause").onclick = () => post("/pace", { paused: !paused });
  $("step").onclick = () => post("/pace", { step: true });
  $("skip").onclick = () => post("/pace", { skip: true });
  menu.onchange = () => post("/pace", { speed: +menu.value || null });
  releaseAfterPointer(menu, "change");
  for (const slider of sliders) {
    slider.oninput = () => send(slider);
    releaseAfterPointer(slider, "click");
  }
  const press = (id) => () => $(id).click();
  onKeys({ " ": press("pause"), ArrowRight: press("step"), g: press("skip") });
}

function pacing({ paused, speed, trained }) {
  if (paused) return "Training is paused until you press Play, even if this tab is closed.";
  if (speed) return "Training keeps in step with the wall.";
  return `Training is flat out, at generation ${number(trained)}. The wall replays the newest.`;
}

export function showControls(frame) {
  const { speed } = frame;
  const menu = $("speed");
  paused = frame.paused;
  setText($("pause"), paused ? "Play" : "Pause");
  setText($("pacing"), pacing(frame));
  if (speed && ![...menu.options].some((option) => +option.value === speed)) {
    menu.add(new Option(`${speed} ticks a second`, speed), 0);
  }
  // An open menu's value is whichever line is pointed at, so it is set only when the speed changes.
  if (menu.dataset.speed !== `${speed}`) menu.value = speed ?? "";
  menu.dataset.speed = speed;
  for (const slider of sliders) {
    const inUse = unanswered.get(slider) || slider.matches(":active");
    if (!inUse && frame.askedAt > answeredAt) slider.value = frame.sliders[slider.name];
    setText(slider.previousElementSibling, frame.sliders[slider.name]);
  }
}

export function showStopped() {
  $("stopped").hidden = false;
  setText($("pacing"), "");
  for (const control of document.querySelectorAll(
    "aside :is(button, select, input), #before, #after",
  )) {
    control.disabled = true;
  }
}
