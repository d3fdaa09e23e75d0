// The shape of each kind of figure, in the unit square.

import { BLACK, css, mix, WHITE } from "./colors.js";

export function disc(pen, x, y, radius, fill) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fillStyle = fill;
  pen.fill();
}

function polygon(pen, corners, fill) {
  pen.beginPath();
  for (const [x, y] of corners) pen.lineTo(x, y);
  pen.fillStyle = fill;
  pen.fill();
}

export const SHAPES = {
  food(pen, color) {
    disc(pen, 0.5, 0.53, 0.36, css(color));
    disc(pen, 0.38, 0.42, 0.08, css(WHITE, 0.5));
    polygon(
      pen,
      [
        [0.5, 0.2],
        [0.58, 0.04],
        [0.78, 0.04],
        [0.7, 0.2],
      ],
      "#6ec85a",
    );
  },
  bonus(pen, color) {
    const corner = (_, at) => {
      const radius = at % 2 ? 0.25 : 0.52,
        angle = (at * Math.PI) / 5;
      return [0.5 + radius * Math.sin(angle), 0.54 - radius * Math.cos(angle)];
    };
    polygon(pen, Array.from({ length: 10 }, corner), css(color));
  },
  hazard(pen, color) {
    polygon(
      pen,
      [
        [0.5, 0.02],
        [1, 0.94],
        [0, 0.94],
      ],
      css(color),
    );
    pen.fillStyle = css(BLACK, 0.8);
    pen.fillRect(0.45, 0.34, 0.1, 0.32);
    pen.fillRect(0.45, 0.73, 0.1, 0.1);
  },
  obstacle(pen, color) {
    pen.fillStyle = css(mix(color, WHITE, 0.16));
    pen.fillRect(0.03, 0.03, 0.94, 0.94);
    pen.fillStyle = css(color);
    pen.fillRect(0.13, 0.13, 0.74, 0.74);
  },
};
