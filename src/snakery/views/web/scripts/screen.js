// The buttons and keys for the theme and for full screen. A page may have the keys alone.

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
  const button = $("theme");
  const apply = () => {
    readTheme();
    button?.replaceChildren(theme.light ? "Dark" : "Light");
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
  button?.addEventListener("click", toggle);
  onKeys({ t: toggle });
}

export function toggleFullScreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else if (document.fullscreenEnabled) root.requestFullscreen();
}

export function setUpFullScreen() {
  $("full-screen")?.toggleAttribute("hidden", !document.fullscreenEnabled);
  $("full-screen")?.addEventListener("click", toggleFullScreen);
  onKeys({ f: toggleFullScreen });
}
