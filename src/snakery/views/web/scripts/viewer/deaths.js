// The list of deaths, each of which leads to its tick.

import { theme } from "../colors.js";
import { $ } from "../dom.js";
import { lastAtMost, number } from "../numbers.js";
import { remark, row } from "./rows.js";

/** A game with respawning has more than this. Its list then moves with the frame, by strides. */
const MOST_LISTED = 100;
const STRIDE = 8;

export class DeathList {
  listed = [];

  constructor(frameLog, visit) {
    Object.assign(this, { frameLog, visit });
  }

  /** The deaths of the followed snake, or of all, and how many have happened by this frame. */
  of(follow, frame) {
    const { deaths } = this.frameLog;
    if (this.chosen?.follow !== follow || this.chosen.among !== deaths.length) {
      const own = deaths.filter(({ index }) => (follow ?? index) === index);
      this.chosen = { follow, among: deaths.length, own, frames: own.map((death) => death.frame) };
    }
    return [this.chosen.own, lastAtMost(this.chosen.frames, frame) + 1];
  }

  /** After the last one comes the first. */
  next(frame, follow) {
    const [deaths, past] = this.of(follow, frame);
    return deaths[past] ?? deaths[0];
  }

  draw({ frame, follow }) {
    const [deaths, past] = this.of(follow, frame);
    const start = Math.max(0, (Math.floor(past / STRIDE) - 1) * STRIDE);
    const [first, count] = deaths.length > MOST_LISTED ? [start, 3 * STRIDE] : [0, MOST_LISTED];
    const shown = deaths.slice(first, first + count);
    const key = [follow, first, shown.length, theme.light].join();
    if (key !== this.key) this.list(shown, key);
    for (const [death, line] of this.listed) line.classList.toggle("ahead", death.frame > frame);
  }

  list(deaths, key) {
    const [focused] = this.listed.find(([, line]) => line === document.activeElement) ?? [];
    this.key = key;
    this.listed = deaths.map((death) => {
      const { look, cause, frame, index } = death;
      const line = row("button", look, look.name, cause, number(this.frameLog.ticks[frame]));
      line.onclick = () => this.visit(frame, index);
      return [death, line];
    });
    $("deaths").replaceChildren(
      ...(deaths.length ? this.listed.map(([, line]) => line) : [remark("None.")]),
    );
    this.listed.find(([death]) => death === focused)?.[1].focus();
  }
}
