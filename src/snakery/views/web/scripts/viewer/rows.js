// The rows that the lists beside the board are made of: an icon, a name, a note and a value.

import { css, tone } from "../colors.js";
import { element, setText } from "../dom.js";
import { SHAPES } from "../shapes.js";

const ICON_PIXELS = 48;
/** This much of a long name's end stays in sight, since names often differ only there. */
const ENDING = 4;

export function icon({ kind, color, ground }) {
  if (ground)
    return element("i", { style: `background: ${css(tone(color), 0.5)}; border-radius: 0` });
  if (kind === "snake") return element("i", { style: `background: ${css(tone(color))}` });
  const canvas = element("canvas", { width: ICON_PIXELS, height: ICON_PIXELS });
  const pen = canvas.getContext("2d");
  pen.scale(ICON_PIXELS, ICON_PIXELS);
  SHAPES[kind](pen, tone(color));
  return canvas;
}

export function setName(label, name) {
  const letters = [...name];
  const cut = letters.length > 3 * ENDING ? -ENDING : letters.length;
  setText(label.firstChild, letters.slice(0, cut).join(""));
  setText(label.lastChild, letters.slice(cut).join(""));
  label.title = name;
}

export function row(tag, figure, name, note = "", value = "") {
  const label = element("span", { className: "name" }, element("span"), element("span"));
  setName(label, name);
  const parts = [
    label,
    element("span", { className: "note" }, note),
    element("span", { className: "value" }, value),
  ];
  return element(tag, { className: "row" }, ...(figure ? [icon(figure)] : []), ...parts);
}

export const remark = (text) => element("div", { className: "row soft" }, text);

export const bar = (name, value, max) => element("progress", { max, value, ariaLabel: name });
