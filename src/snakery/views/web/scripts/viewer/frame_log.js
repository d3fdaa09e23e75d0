// A whole game in memory. It is built from the batches that frame_batches.py writes.

import { lastAtMost } from "../numbers.js";
import { Track } from "./track.js";

export class FrameLog {
  ticks = [];
  counts = [];
  tracks = [];
  deaths = [];
  deathFrames = [];
  gauges = [];
  /** Each gauge's history by its name, as the frames `xs` and the values `ys`. */
  gaugeLines = new Map();
  thoughtFrames = [];
  thoughts = [];
  /** What each snake printed, by its index, as `frames` and `texts`. */
  prints = new Map();
  tags = new Map();
  /** One look for each name among the figures that are not snakes. */
  legend = new Map();
  snakes = new Set();
  result = null;
  complete = false;

  get last() {
    return this.ticks.length - 1;
  }

  add(batch) {
    Object.assign(this, batch.board, { complete: "complete" in batch });
    this.result = batch.result ?? this.result;
    batch.ticks.forEach((passed, at) => {
      this.ticks.push((this.ticks.at(-1) ?? 0) + passed);
      this.counts.push(batch.counts[at]);
      this.addGauges(batch.gauges[at]);
    });
    for (const [index, changes] of Object.entries(batch.tracks)) this.addChanges(+index, changes);
    for (const [frame, index, cause] of batch.deaths) {
      this.deathFrames.push(frame);
      this.deaths.push({ frame, index, cause, look: this.tracks[index].lookAt(frame) });
    }
    for (const [frame, thoughts] of batch.thoughts) {
      this.thoughtFrames.push(frame);
      this.thoughts.push(thoughts);
    }
    for (const [frame, index, text] of batch.prints) {
      if (!this.prints.has(index)) this.prints.set(index, { frames: [], texts: [] });
      this.prints.get(index).frames.push(frame);
      this.prints.get(index).texts.push(text);
    }
    for (const [name, tag] of Object.entries(batch.tags)) this.tags.set(name, tag);
  }

  addGauges(gauges) {
    for (const [name, value] of gauges) {
      if (!this.gaugeLines.has(name)) this.gaugeLines.set(name, { xs: [], ys: [] });
      this.gaugeLines.get(name).xs.push(this.gauges.length);
      this.gaugeLines.get(name).ys.push(value);
    }
    this.gauges.push(gauges);
  }

  addChanges(index, changes) {
    this.tracks[index] ??= new Track();
    for (const change of changes) {
      this.tracks[index].add(change, index, this.counts);
      const look = change[6];
      if (look?.kind === "snake") this.snakes.add(index);
      else if (look?.name) this.legend.set(look.name, look);
    }
  }

  /** The deaths in so many frames, up to this one. */
  recentDeaths(frame, frames) {
    const countBy = (last) => lastAtMost(this.deathFrames, last) + 1;
    return this.deaths.slice(countBy(frame - frames), countBy(frame));
  }

  frameOf(tick) {
    return Math.max(0, lastAtMost(this.ticks, tick));
  }

  /** The game's result, or null before its last frame. */
  resultAt(frame) {
    return frame === this.last ? this.result : null;
  }

  figures(frame) {
    return this.tracks.slice(0, this.counts[frame]).map((track) => track.at(frame));
  }

  /** Each agent's reasoning by its snake. It is taken to keep to its path until it says otherwise. */
  reasoning(frame) {
    const version = lastAtMost(this.thoughtFrames, frame);
    const passed = frame - this.thoughtFrames[version];
    const carriedOn = ([index, { path = [], ...rest }]) => [
      +index,
      { values: {}, unit: "", ...rest, path: path.slice(passed) },
    ];
    return new Map(Object.entries(this.thoughts[version] ?? {}).map(carriedOn));
  }

  /** Each snake's latest print at or before a frame, the newest first. */
  latestPrints(frame) {
    const latest = [...this.prints].flatMap(([index, { frames, texts }]) => {
      const at = lastAtMost(frames, frame);
      return at < 0 ? [] : [{ index, frame: frames[at], text: texts[at] }];
    });
    return latest.sort((a, b) => b.frame - a.frame);
  }
}
