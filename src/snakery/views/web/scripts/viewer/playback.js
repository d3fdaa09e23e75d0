// The clock that plays the frames.

import { clamp } from "../numbers.js";

/** A tab that was hidden goes on from where it was, and not from where it would have got to. */
const LONGEST_STEP_SECONDS = 0.25;

export class Playback {
  frame = 0;
  playing = false;

  /** `speed` gives the frames a second. `onChange` is called when the frame or `playing` changes. */
  constructor(frameLog, speed, onChange) {
    Object.assign(this, { frameLog, speed, onChange });
  }

  get atEnd() {
    return this.frameLog.complete && this.frame === this.frameLog.last;
  }

  stopAt(frame) {
    cancelAnimationFrame(this.request);
    this.playing = false;
    this.frame = clamp(frame, 0, this.frameLog.last);
    this.onChange();
  }

  play() {
    cancelAnimationFrame(this.request);
    if (this.atEnd) this.frame = 0;
    this.playing = true;
    this.advance(this.frame, performance.now());
    this.onChange();
  }

  toggle() {
    if (this.playing) this.stopAt(this.frame);
    else this.play();
  }

  /** `from` is the frame with its fraction. */
  advance(from, then) {
    this.request = requestAnimationFrame((now) => {
      const seconds = clamp((now - then) / 1000, 0, LONGEST_STEP_SECONDS);
      const position = Math.min(from + seconds * this.speed(), this.frameLog.last);
      const moved = Math.floor(position) !== this.frame;
      this.frame = Math.floor(position);
      if (this.atEnd) return this.stopAt(this.frame);
      if (moved) this.onChange();
      this.advance(position, now);
    });
  }
}
