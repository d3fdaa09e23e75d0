// Colours as [red, green, blue], and the theme's colours for drawing on a canvas.

import { element } from "./dom.js";

export const WHITE = [255, 255, 255];
export const BLACK = [0, 0, 0];

export const css = (color, alpha = 1) => `rgb(${color.join(" ")} / ${alpha})`;
export const mix = (color, other, share) =>
  color.map((part, at) => part + (other[at] - part) * share);

/** The colours that theme.css names, as they are now, and whether they are the `light` ones. */
export const theme = {};

export function readTheme() {
  const probe = document.body.appendChild(element("span"));
  for (const name of ["page", "line", "ink", "soft", "green", "gold", "red", "blue"]) {
    probe.style.color = `var(--${name})`;
    theme[name] = getComputedStyle(probe).color.match(/\d+/g).slice(0, 3).map(Number);
  }
  probe.remove();
  theme.light = theme.page[0] > theme.ink[0];
}

const lightColors = new Map();

/** Python works out each of a game's colours for the light theme, and sends both. */
export function learnLightColors(pairs) {
  for (const [dark, light] of pairs) lightColors.set(`${dark}`, light);
}

export const tone = (color) => (theme.light && lightColors.get(`${color}`)) || color;
