// Plays and scrubs a figure's frames in the browser. Python learns only afterwards where the player stopped.
//
// A figure's `layout.meta.frames` has an entry for each frame:
//   seconds   how long the move to this frame takes
//   caption   the text beside the slider
//   code      the PyTorch code for this frame
//   chapter   the name of a group of frames, each of which gets a button in place of Play
//   press     the label of a single button that takes the place of all the other controls
//   passing   true if a clicker is not to stop at this frame
// If `layout.meta.autoplay` is set, the figure plays by itself when it appears, and whenever that value changes.
//
// An exported page, like a notebook's output, has dom.js, i18n.js, this file and a few others joined into one script,
// without `import` lines or `export`. So these files may import only each other, on single lines, and share one set
// of top-level names.
import { button, element } from "./dom.js";
import { _ } from "./i18n.js";

/** A move by one frame is this much faster than continuous play. */
const SINGLE_STEP_SPEED = 2.5;
/** A slow redraw advances the animation by at most this much, so that it does not jump. */
const MAX_TICK_MS = 300;
const REPORT_DELAY_MS = 400;

/**
 * Maps a setting's name to the frame that the user went to, and to the cue that was in force then.
 * Python sends a new cue when its own choice of frame is to replace the user's.
 */
const userFrames = {};

/** The controls of an animation. `position` is the current frame, with a fractional part between two frames. */
export class Player {
  /** `paint` draws the figure at `position`. `report` gets `{ [setting]: frame }` soon after the player stops. */
  constructor(paint, report) {
    this.paint = paint;
    this.report = report;
    this.position = 0;
    this.isPlaying = false;
    this.isAutoplaying = false;
    this.chapterNames = null;

    this.playButton = button(_("Play"), () => this.onPlayButton());
    this.playButton.className = "gcn-primary";
    this.chapterButtons = element("div", { className: "gcn-chapters" });
    const backButton = button("‹", () => this.jumpTo(Math.ceil(this.position) - 1), _("One back"));
    const forwardButton = button("›", () => this.playTo(Math.floor(this.position) + 1), _("One on"));
    this.slider = element("input", { type: "range", min: 0, ariaLabel: _("Frame") });
    this.slider.oninput = () => this.jumpTo(Number(this.slider.value));
    this.frameName = element("output");
    this.caption = element("span");
    this.code = element("pre");
    this.codePanel = element("details", { className: "gcn-code" }, element("summary", {}, "PyTorch"), this.code);

    this.element = element("div", { className: "gcn-player", hidden: true });
    this.element.append(this.playButton, this.chapterButtons, backButton, forwardButton);
    this.element.append(this.slider, this.frameName, this.caption, this.codePanel);
  }

  /** Take a new figure. It opens at `frame`, unless the user has chosen another frame under the same `cue`. */
  load(figure, { setting, cue, frame }) {
    const keepsPlaying = this.isPlaying && cue === this.cue && setting === this.setting;
    this.setting = setting;
    this.cue = cue;
    this.frames = figure.frames;
    this.frameInfo = figure.layout.meta.frames;
    this.firstFrame = frame;
    this.lastFrame = Math.max(0, this.frames.length - 1);
    this.showControls();

    if (!keepsPlaying) {
      const userChoice = userFrames[setting];
      this.position = userChoice?.cue === cue ? userChoice.frame : frame;
    }
    if (!keepsPlaying || this.position >= this.lastFrame) this.pause();
    this.position = Math.min(this.position, this.lastFrame);
    this.updateLabels();
    this.autoplayIfNew(figure.layout.meta.autoplay);
  }

  /** Play up to the last frame if the figure is new, opens there, and the user has not asked for less motion. */
  autoplayIfNew(autoplayKey) {
    const isNew = autoplayKey && autoplayKey !== this.autoplayKey;
    this.autoplayKey = autoplayKey;
    if (!isNew || this.firstFrame !== this.lastFrame) return;
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    this.position = 0;
    this.playToEnd();
    this.isAutoplaying = true;
  }

  /** Show the controls that this figure's frames call for. */
  showControls() {
    const someFrameHas = (key) => this.frameInfo.some((info) => info[key]);
    this.element.hidden = this.frames.length === 0;
    this.element.classList.toggle("gcn-captioned", someFrameHas("caption"));
    this.element.classList.toggle("gcn-single-button", someFrameHas("press"));
    this.slider.max = this.lastFrame;
    this.codePanel.hidden = !someFrameHas("code");
    this.playButton.hidden = someFrameHas("chapter");

    const chapterOfEachFrame = this.frameInfo.map((info) => info.chapter);
    const chapters = [...new Set(chapterOfEachFrame)].filter(Boolean);
    if (chapters.join() === this.chapterNames) return;
    this.chapterNames = chapters.join();
    const buttons = chapters.map((chapter) => button(chapter, () => this.playChapter(chapter)));
    this.chapterButtons.replaceChildren(...buttons);
  }

  updateLabels() {
    const frame = Math.round(this.position);
    const name = this.frames[frame]?.name ?? "";
    const info = this.frameInfo[frame];
    this.slider.value = frame;
    this.slider.ariaValueText = name;
    this.frameName.textContent = name;
    this.caption.textContent = info?.caption ?? "";
    this.code.textContent = info?.code ?? "";
    const customLabel = this.frameInfo[Math.floor(this.position)]?.press;
    const usualLabel = this.isPlaying ? _("Pause") : _("Play");
    this.playButton.textContent = customLabel ?? usualLabel;
    for (const chapterButton of this.chapterButtons.children) {
      chapterButton.ariaCurrent = chapterButton.textContent === info.chapter;
    }
  }

  onPlayButton() {
    const isSingleButton = Boolean(this.frameInfo[0].press);
    if (isSingleButton) {
      const hasMoved = this.step(1);
      if (!hasMoved) this.jumpTo(0);
    } else if (this.isPlaying) {
      this.stop();
    } else {
      this.playToEnd();
    }
  }

  /** Move as a clicker does, in the direction 1 or -1. Return false if there is no further to go. */
  step(direction) {
    return direction > 0 ? this.stepForward() : this.stepBack();
  }

  /** Finish the move that is under way, or else play to the next stop. */
  stepForward() {
    if (this.isPlaying) {
      this.jumpTo(this.targetFrame);
      return true;
    }
    if (this.position >= this.lastFrame) return false;
    this.playTo(this.clickerStops().find((frame) => frame > this.position));
    return true;
  }

  /** Jump to the previous stop, but not further back than the frame at which the figure opened. */
  stepBack() {
    if (this.frames.length === 0 || this.position <= this.firstFrame) return false;
    const previousStop = this.clickerStops().findLast((frame) => frame < this.position) ?? 0;
    this.jumpTo(Math.max(this.firstFrame, previousStop));
    return true;
  }

  clickerStops() {
    const allFrames = [...this.frameInfo.keys()];
    return allFrames.filter((frame) => !this.frameInfo[frame].passing || frame >= this.lastFrame);
  }

  /** Play a chapter to its end, or stop if it is playing already. */
  playChapter(chapter) {
    const isInChapter = (info) => info.chapter === chapter;
    if (this.isPlaying && isInChapter(this.frameInfo[Math.ceil(this.position)])) {
      this.stop();
      return;
    }
    const first = this.frameInfo.findIndex(isInChapter);
    const last = this.frameInfo.findLastIndex(isInChapter);
    if (this.position < first || this.position >= last) this.position = first - 1;
    this.animate(last, { speed: 1 });
  }

  playToEnd() {
    if (this.position >= this.lastFrame) this.position = 0;
    this.animate(Infinity, { speed: 1 });
  }

  playTo(frame) {
    const isSingleStep = frame <= this.position + 1;
    this.animate(frame, { speed: isSingleStep ? SINGLE_STEP_SPEED : 1 });
  }

  animate(targetFrame, { speed }) {
    this.pause();
    this.targetFrame = targetFrame;
    let lastTickTime = performance.now();
    const tick = () => {
      const now = performance.now();
      const seconds = Math.min(now - lastTickTime, MAX_TICK_MS) / 1000;
      lastTickTime = now;
      const nextFrame = Math.min(Math.floor(this.position) + 1, this.lastFrame);
      const distance = (speed * seconds) / this.frameInfo[nextFrame].seconds;
      const end = Math.min(targetFrame, this.lastFrame);
      this.position = Math.min(end, this.position + distance);
      if (this.position >= end || !this.element.isConnected) {
        this.stop();
        return;
      }
      this.updateLabels();
      this.paint();
      this.tickRequest = requestAnimationFrame(tick);
    };
    this.isPlaying = true;
    this.tickRequest = requestAnimationFrame(tick);
    this.updateLabels();
  }

  /** Halt the animation where it is, without painting or reporting. */
  pause() {
    cancelAnimationFrame(this.tickRequest);
    this.isPlaying = false;
    this.isAutoplaying = false;
  }

  jumpTo(frame) {
    this.position = Math.max(0, Math.min(frame, this.lastFrame));
    this.stop();
  }

  /** Come to rest on the nearest frame, paint it, and report it unless the player moves again soon. */
  stop() {
    const hasEndedByItself = this.isAutoplaying && this.position >= this.lastFrame;
    this.pause();
    const { setting } = this;
    const frame = Math.round(this.position);
    this.position = frame;
    userFrames[setting] = { frame, cue: this.cue };
    this.updateLabels();
    cancelAnimationFrame(this.paintRequest);
    this.paintRequest = requestAnimationFrame(this.paint);
    clearTimeout(this.reportTimer);
    if (hasEndedByItself) return; // It is back at the frame that Python asked for.
    this.reportTimer = setTimeout(() => {
      const isStillCurrent = userFrames[setting].cue === this.cue;
      if (isStillCurrent) this.report({ [setting]: frame });
    }, REPORT_DELAY_MS);
  }
}

/** Return shallow copies of a figure's traces, as they are at a position that may lie between two frames. */
export function tracesAt({ data, frames }, position) {
  const traces = data.map((trace) => ({ ...trace }));
  const from = frames[Math.floor(position)];
  const to = frames[Math.ceil(position)];
  const fraction = position % 1;
  from?.traces.forEach((traceIndex, i) => {
    const changes = interpolate(from.data[i], to.data[i], fraction);
    traces[traceIndex] = mergeDeeply(traces[traceIndex], changes);
  });
  // Plotly removes the element of an empty label, and at the next redraw loses another label in its place.
  for (const trace of traces) {
    if (trace.mode && trace.text) trace.text = trace.text.map((label) => label || " ");
  }
  return traces;
}

function isPlainObject(value) {
  return value?.constructor === Object;
}

/** Interpolate the numbers in two values of the same shape. Anything else switches halfway, except for `meta`. */
function interpolate(from, to, fraction) {
  if (fraction === 0) return from;
  if (typeof from === "number" && typeof to === "number") return from + fraction * (to - from);
  if (Array.isArray(from)) return from.map((item, i) => interpolate(item, to[i], fraction));
  if (!isPlainObject(from)) return fraction < 0.5 ? from : to;
  const result = {};
  for (const key of Object.keys(from)) {
    result[key] = key === "meta" ? from[key] : interpolate(from[key], to[key], fraction);
  }
  return result;
}

function mergeDeeply(base, changes) {
  const result = { ...base };
  for (const [key, value] of Object.entries(changes)) {
    result[key] = isPlainObject(value) ? mergeDeeply(base?.[key], value) : value;
  }
  return result;
}
