// Finding and making elements. Users' text only ever enters a page as text.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Leaves equal text alone, so that a selection stays and a screen reader does not repeat it. */
export function setText(target, text) {
  if (target.textContent !== `${text}`) target.textContent = text;
}

/** The size of the page's text in CSS pixels, which grows with the screen. */
export const textSize = () =>
  Number.parseFloat(getComputedStyle(document.documentElement).fontSize);

/** Gives a canvas a pixel for each of the screen's, and a cleared pen that works in CSS pixels. */
export function freshPen(canvas) {
  const { clientWidth, clientHeight } = canvas;
  const width = Math.max(1, Math.round(clientWidth * devicePixelRatio));
  const height = Math.max(1, Math.round(clientHeight * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}
