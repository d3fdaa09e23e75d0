// Keyboard shortcuts, which give way to the control that has the focus.

const MOVING_KEY = /^(Arrow|Home|End)/;

/** Whether the focus is where a pointer put it. Space then still means play or pause. */
let pointed = false;
addEventListener("pointerdown", () => {
  pointed = true;
});
addEventListener("keydown", ({ key }) => {
  if (key === "Tab") pointed = false;
});

function belongsToControl({ key, target }) {
  if (key === " " && pointed) return false;
  if (key === "Escape") return document.querySelector(":popover-open") !== null;
  if (target.matches("select")) return true;
  if (target.matches("[type=range], [tabindex]")) return MOVING_KEY.test(key);
  return (key === " " || key === "Enter") && target.matches("button, input, summary, a");
}

/** `actions` has a function for each key. A letter is named in lower case. */
export function onKeys(actions) {
  addEventListener("keydown", (event) => {
    const action = actions[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey || belongsToControl(event))
      return;
    event.preventDefault();
    action();
  });
}
