// The buttons and keys for the theme and for full screen.

import { readTheme, theme } from "./colors.js";
import { $ } from "./dom.js";
import { onKeys } from "./keys.js";

const STORED = "snakery-theme";
const root = document.documentElement;

/** A browser may refuse storage, and then the choice lasts only as long as the page. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

/** The theme is the system's until the user changes it. `redraw` is called after each change. */
export function setUpTheme(redraw = () => {}) {
  const apply = () => {
    readTheme();
    $("theme").textContent = theme.light ? "Dark" : "Light";
  };
  const changed = () => {
    apply();
    redraw();
  };
  const toggle = () => {
    root.dataset.theme = theme.light ? "dark" : "light";
    withStorage((storage) => storage.setItem(STORED, root.dataset.theme));
    changed();
  };
  root.dataset.theme = withStorage((storage) => storage.getItem(STORED)) ?? "";
  apply();
  matchMedia("(prefers-color-scheme: light)").addEventListener("change", changed);
  $("theme").onclick = toggle;
  onKeys({ t: toggle });
}

export function setUpFullScreen() {
  $("full-screen").hidden = !document.fullscreenEnabled;
  if (!document.fullscreenEnabled) return;
  const toggle = () =>
    document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen();
  $("full-screen").onclick = toggle;
  onKeys({ f: toggle });
}
