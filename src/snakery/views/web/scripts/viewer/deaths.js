// The list of deaths, each of which leads to its tick.

import { theme } from "../colors.js";
import { $ } from "../dom.js";
import { number } from "../numbers.js";
import { remark, row } from "./rows.js";

/** A game with respawning has too many to list, so these are the ones around the frame. */
const LISTED = 80;

export class DeathList {
  listed = [];

  constructor(frameLog, visit) {
    Object.assign(this, { frameLog, visit });
  }

  of(follow) {
    return this.frameLog.deaths.filter(({ index }) => (follow ?? index) === index);
  }

  /** After the last one comes the first. */
  next(frame, follow) {
    const deaths = this.of(follow);
    return deaths.find((death) => death.frame > frame) ?? deaths[0];
  }

  draw({ frame, follow }) {
    const deaths = this.of(follow);
    const past = deaths.filter((death) => death.frame <= frame).length;
    const half = LISTED / 2;
    const first =
      deaths.length > LISTED ? Math.max(0, Math.floor(past / half) * half - half / 2) : 0;
    const shown = deaths.slice(first, first + LISTED);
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
