// Turns the keyboard, the buttons and swipes on the board into the names of keys.

import { $ } from "../dom.js";
import { onKeys } from "../keys.js";

const KEYS = {
  ...{ ArrowUp: "up", ArrowLeft: "left", ArrowDown: "down", ArrowRight: "right" },
  ...{ w: "up", a: "left", s: "down", d: "right", " ": "p", p: "p" },
};
const MORE_KEYS = { "+": "+", "=": "+", "-": "-", h: "tab" };
const SWIPE_PIXELS = 24;

export function onSteering(press) {
  const keys = Object.entries({ ...KEYS, ...("moreKeys" in $("play").dataset ? MORE_KEYS : {}) });
  onKeys(Object.fromEntries(keys.map(([typed, key]) => [typed, () => press(key)])));
  for (const button of document.querySelectorAll("[data-key]")) {
    // A finger acts as it lands. A click with no `detail` comes from the keyboard.
    button.addEventListener("pointerdown", () => press(button.dataset.key));
    button.addEventListener("click", ({ detail }) => detail || press(button.dataset.key));
  }
  onSwipes($("stage"), press);
}

/** A finger may stay down, and steer again each time that it turns. */
function onSwipes(area, press) {
  let from = null;
  area.addEventListener("pointerdown", ({ clientX, clientY, pointerId }) => {
    area.setPointerCapture(pointerId);
    from = { x: clientX, y: clientY };
  });
  area.addEventListener("lostpointercapture", () => {
    from = null;
  });
  area.addEventListener("pointermove", ({ clientX, clientY }) => {
    if (!from) return;
    const [right, down] = [clientX - from.x, clientY - from.y];
    if (Math.hypot(right, down) < SWIPE_PIXELS) return;
    const [across, along] = [right > 0 ? "right" : "left", down > 0 ? "down" : "up"];
    const key = Math.abs(right) > Math.abs(down) ? across : along;
    if (key !== from.key) press(key);
    from = { x: clientX, y: clientY, key };
  });
}
