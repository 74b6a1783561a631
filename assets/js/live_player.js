// Paces a training that has been computed ahead. It comes in pieces: figures whose frames are their new steps.
import { tracesAt } from "./player.js";

export class Live {
  /** `show` takes a figure without frames, and its caption. */
  constructor(show) {
    Object.assign(this, { show, pieces: [], step: 0, timer: 0 });
  }

  /** Without a pace, the latest step shows at once. */
  add(figure, pace) {
    this.pieces.push(figure);
    this.pace = pace;
    if (this.timer) return;
    // The first new step is due now: the server has waited for it already.
    [this.step, this.then] = [figure.layout.meta.live.since + 1, performance.now()];
    this.tick();
  }

  tick() {
    const [now, end] = [performance.now(), this.pieces.at(-1).layout.meta.live.until];
    this.step = this.pace ? Math.min(end, this.step + (this.pace * (now - this.then)) / 1000) : end;
    const step = Math.floor(this.step);
    this.pieces = this.pieces.filter(({ layout }) => layout.meta.live.until >= step);
    if (step !== this.shown) this.paint(this.pieces[0], (this.shown = step));
    [this.then, this.timer] = [now, step < end ? setTimeout(() => this.tick(), 20) : 0];
  }

  paint(piece, step) {
    const { frames, live } = piece.layout.meta;
    const cut = (trace, number) =>
      live.growing.includes(number) ? { ...trace, x: trace.x.slice(0, step + 1), y: trace.y.slice(0, step + 1) } : trace;
    const data = tracesAt(piece, Math.max(0, frames.findLastIndex((frame) => frame.step <= step))).map(cut);
    this.show({ data, layout: piece.layout, frames: [] }, live.captions.at(Math.max(-live.captions.length, step - live.until - 1)));
  }

  stop() {
    clearTimeout(this.timer);
    Object.assign(this, { pieces: [], timer: 0, shown: null });
  }
}
