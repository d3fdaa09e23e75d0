// What is being looked at, and the drawing of it in every part of the page.

import { $, setText } from "../dom.js";
import { number } from "../numbers.js";
import { writeAddress } from "./address.js";
import { Charts } from "./charts.js";
import { drawClosingCard } from "./closing_card.js";
import { DeathList } from "./deaths.js";
import { MistakeList } from "./mistakes.js";
import { Playback } from "./playback.js";
import { Ranking } from "./ranking.js";
import { drawLegend, drawPrints, drawReadings } from "./readings.js";
import { Stage } from "./stage.js";

export class View {
  /** The index of the snake that is followed. */
  follow = null;
  /** Whoever steps or jumps to the last tick wants to see the board, and not the closing card. */
  cardWanted = true;
  /** The tick that the address asks for, while its frame has yet to arrive. */
  awaited = null;

  constructor(frameLog, about) {
    Object.assign(this, { frameLog, about, stage: new Stage($("board"), frameLog, about) });
    this.playback = new Playback(
      frameLog,
      () => $("speed").value,
      () => this.draw(),
    );
    this.charts = new Charts(frameLog, about.chances, (frame) => this.stopAt(frame));
    this.deaths = new DeathList(frameLog, (frame, index) => this.visit(frame, index));
    const visit = ({ tick, seat }) => this.visit(frameLog.frameOf(tick), seat);
    this.parts = [
      new Ranking(frameLog, (index) => this.setFollow(index === this.follow ? null : index)),
      new MistakeList("verdicts", about.verdicts ?? [], "Nobody lost.", visit),
      new MistakeList("mistakes", about.mistakes, "None was found.", visit),
      this.charts,
      this.deaths,
    ];
  }

  get frame() {
    return this.playback.frame;
  }

  stopAt(frame, cardWanted = true) {
    Object.assign(this, { cardWanted, awaited: null });
    this.playback.stopAt(frame);
  }

  togglePlay() {
    Object.assign(this, { cardWanted: true, awaited: null });
    this.playback.toggle();
  }

  setFollow(index) {
    this.follow = index;
    this.charts.plot(index);
    this.draw();
  }

  visit(frame, index) {
    if (this.frameLog.snakes.size > 1) this.setFollow(index);
    this.stopAt(frame, false);
  }

  /** Shows what an address asks for. With no tick, the game plays from its start. */
  open({ tick, follow }) {
    const { frameLog } = this;
    const named = [...frameLog.snakes].find((index) =>
      frameLog.tracks[index].looks.some(({ name }) => name === follow),
    );
    const seat = this.about.players.indexOf(follow);
    this.follow = named ?? (frameLog.snakes.has(seat) ? seat : null);
    Object.assign(this, { cardWanted: tick === null || this.follow === null, awaited: tick });
    this.playback.frame = 0;
    this.refresh();
    if (tick === null) this.playback.play();
  }

  /** Call this when more frames have arrived, or the page's size or its theme has changed. */
  refresh() {
    const { frameLog, awaited } = this;
    $("scrub").max = frameLog.last;
    $("thinking").hidden = !frameLog.thoughts.length;
    $("naming").hidden = frameLog.snakes.size < 2;
    drawLegend(frameLog);
    this.charts.plot(this.follow);
    if (awaited === null) return this.draw();
    if (frameLog.complete || frameLog.ticks.at(-1) >= awaited) this.awaited = null;
    this.playback.stopAt(frameLog.frameOf(awaited));
  }

  draw() {
    const { frameLog, about, follow, frame } = this;
    const [tick, figures] = [frameLog.ticks[frame], frameLog.figures(frame)];
    const moment = {
      frame,
      figures,
      follow,
      focus: frameLog.snakes.size === 1 ? [...frameLog.snakes][0] : follow,
      reasoning: frameLog.reasoning(frame),
      mistakes: about.mistakes.filter(
        (one) => one.tick === tick && (follow ?? one.seat) === one.seat,
      ),
    };
    const shown = {
      names: $("names").checked,
      sight: $("sight").checked,
      reasons: $("reasons").checked,
    };
    this.stage.draw(moment, shown);
    for (const part of this.parts) part.draw(moment);
    drawReadings(moment, frameLog, about);
    drawPrints(moment, frameLog);
    const result = frameLog.resultAt(frame);
    setText($("verdict"), result?.verdict ?? "");
    drawClosingCard(this.cardWanted ? result : null, figures);
    $("scrub").value = frame;
    $("scrub").ariaValueText = `tick ${tick}`;
    $("seeing").hidden = figures[follow]?.sight === undefined;
    setText($("play"), this.playback.playing ? "Pause" : "Play");
    setText($("tick"), `${number(tick)} / ${number(frameLog.ticks.at(-1))}`);
    if (!about.opening) writeAddress(this.awaited ?? tick, figures[follow]?.name);
  }
}
