// Plays a training run at its chosen pace. The server computes ahead, and sends the steps in chunks.
//
// A chunk is a figure whose frames are its new steps. Its `layout.meta.live` has these entries:
//   since, until   the chunk holds the steps after `since`, up to and including `until`
//   growing        the indices of the traces that are curves with one point for each step
//   captions       the captions of the steps up to `until`
import { tracesAt } from "./player.js";

const TICK_MS = 20;

/** Shows the steps of a live training figure one after another. */
export class LivePlayer {
  /** `show` is called for each step, with a figure that has no frames and with its caption. */
  constructor(show) {
    this.show = show;
    this.chunks = [];
    /** The position in steps, which has a fractional part between two steps. */
    this.position = 0;
    this.shownStep = null;
    this.stepsPerSecond = null;
    this.lastTickTime = 0;
    this.timer = null;
  }

  /** Queue a chunk. If `stepsPerSecond` is null, its last step shows at once. */
  add(chunk, stepsPerSecond) {
    this.chunks.push(chunk);
    this.stepsPerSecond = stepsPerSecond;
    const isPlaying = this.timer !== null;
    if (isPlaying) return;
    // The first new step is due now, because the server has waited for it already.
    this.position = chunk.layout.meta.live.since + 1;
    this.lastTickTime = performance.now();
    this.tick();
  }

  tick() {
    const now = performance.now();
    const lastStep = this.chunks.at(-1).layout.meta.live.until;
    if (this.stepsPerSecond) {
      const seconds = (now - this.lastTickTime) / 1000;
      this.position = Math.min(lastStep, this.position + this.stepsPerSecond * seconds);
    } else {
      this.position = lastStep;
    }
    this.lastTickTime = now;

    const step = Math.floor(this.position);
    this.chunks = this.chunks.filter((chunk) => chunk.layout.meta.live.until >= step);
    if (step !== this.shownStep) {
      this.shownStep = step;
      this.showStep(this.chunks[0], step);
    }
    this.timer = step < lastStep ? setTimeout(() => this.tick(), TICK_MS) : null;
  }

  showStep(chunk, step) {
    const { frames, live } = chunk.layout.meta;
    const latestFrame = frames.findLastIndex((frame) => frame.step <= step);
    const traces = tracesAt(chunk, Math.max(0, latestFrame));
    for (const index of live.growing) {
      traces[index].x = traces[index].x.slice(0, step + 1);
      traces[index].y = traces[index].y.slice(0, step + 1);
    }
    const stepsToEnd = live.until - step;
    const captionIndex = Math.max(0, live.captions.length - 1 - stepsToEnd);
    this.show({ data: traces, layout: chunk.layout, frames: [] }, live.captions[captionIndex]);
  }

  stop() {
    clearTimeout(this.timer);
    this.timer = null;
    this.chunks = [];
    this.shownStep = null;
  }
}
