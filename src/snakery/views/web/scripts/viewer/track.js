// One figure's history, in a form that gives any frame at once.

import { lastAtMost } from "../numbers.js";

/** Each change makes a version. A version's cells are a stretch of `trail`, with the head last. */
export class Track {
  trail = [];
  frames = [];
  ends = [];
  lengths = [];
  headings = [];
  scores = [];
  healths = [];
  looks = [];

  /** `counts` has the number of figures in each frame, which tells if this one is new. */
  add([passed, moved, dropped, heading, score, health, look], index, counts) {
    const { trail } = this;
    const last = this.frames.length - 1;
    const frame = (this.frames[last] ?? 0) + passed;
    const fresh = index >= (counts[frame - 1] ?? 0);
    const length = fresh ? 0 : this.lengths[last];
    const end = trail.length;
    for (let at = moved.length - 1; at >= 0; at--) {
      trail.push(moved[at] + (at < length ? trail[end - 1 - at] : 0));
    }
    this.frames.push(frame);
    this.ends.push(trail.length);
    this.lengths.push(length - dropped + moved.length);
    this.headings.push(heading);
    this.scores.push(score + (fresh ? 0 : this.scores[last]));
    this.healths.push(health + (fresh ? 0 : this.healths[last]));
    this.looks.push(look ?? this.looks[last]);
  }

  lookAt(frame) {
    return this.looks[lastAtMost(this.frames, frame)];
  }

  at(frame) {
    const version = lastAtMost(this.frames, frame);
    const [end, look] = [this.ends[version], this.looks[version]];
    return {
      thickness: 1,
      ...look,
      cells: this.trail.slice(end - this.lengths[version], end).reverse(),
      heading: this.headings[version],
      score: this.scores[version],
      health: "health" in look ? this.healths[version] : undefined,
    };
  }

  /** Where its head has lately been in this life, the newest first. */
  recentHeads(frame, count) {
    const heads = [];
    for (let at = frame; at >= 0 && heads.length < count; at--) {
      const version = lastAtMost(this.frames, at);
      if (version < 0 || !this.lengths[version] || "crash" in this.looks[version]) break;
      heads.push(this.trail[this.ends[version] - 1]);
    }
    return heads;
  }
}
