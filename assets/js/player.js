// Plays and scrubs a figure's frames in the browser. Python only hears, afterwards, where it stopped.
// An exported page has this file inside it, after dom.js and i18n.js, and without the imports.
import { button, element } from "./dom.js";
import { _ } from "./i18n.js";

/** Setting → the frame that the user went to, and the cue from Python that was in force. */
const chosen = {};

export class Player {
  constructor(paint, report) {
    Object.assign(this, { paint, report });
    this.position = 0;
    this.toggle = button(_("Play"), () => this.press());
    this.toggle.className = "gcn-primary";
    const oninput = () => this.jump(Number(this.slider.value));
    this.slider = element("input", { type: "range", min: 0, ariaLabel: _("Frame"), oninput });
    this.name = element("output");
    this.caption = element("span");
    const back = button("‹", () => this.jump(Math.ceil(this.position) - 1), _("One back"));
    const on = button("›", () => this.play(Math.floor(this.position) + 1), _("One on"));
    this.chapters = element("div", { className: "gcn-chapters" });
    this.code = element("pre");
    this.listing = element("details", { className: "gcn-code" }, element("summary", {}, "PyTorch"), this.code);
    const parts = [this.toggle, this.chapters, back, on, this.slider, this.name, this.caption, this.listing];
    this.element = element("div", { className: "gcn-player", hidden: true }, ...parts);
  }

  load(figure, { setting, cue, frame }) {
    const own = chosen[setting]?.cue === cue ? chosen[setting].frame : frame;
    const goesOn = this.playing && cue === this.cue && setting === this.setting;
    this.first = frame;
    Object.assign(this, { setting, cue, frames: figure.frames, timing: figure.layout.meta.frames });
    this.last = Math.max(0, this.frames.length - 1);
    this.element.hidden = !this.frames.length;
    this.element.classList.toggle("gcn-captioned", this.timing.some(({ caption }) => caption));
    this.element.classList.toggle("gcn-single-button", this.timing.some(({ press }) => press));
    this.slider.max = this.last;
    this.listing.hidden = !this.timing.some(({ code }) => code);
    this.offerChapters();
    if (!goesOn || this.position >= this.last) this.pause();
    this.position = Math.min(goesOn ? this.position : own, this.last);
    this.label();
  }

  press() {
    if (!this.timing[0].press) return this.playing ? this.settle() : this.play();
    this.step(1) || this.jump(0);
  }

  /** For a clicker: to the next frame that is not just passed, or back as far as the first one shown. */
  step(by) {
    const halts = this.timing.flatMap(({ passing }, frame) => (passing && frame < this.last ? [] : [frame]));
    if (by > 0 && this.playing) this.jump(this.until);
    else if (by > 0 && this.position < this.last) this.play(halts.find((frame) => frame > this.position));
    else if (by < 0 && this.frames.length && this.position > this.first) {
      this.jump(Math.max(this.first, halts.findLast((frame) => frame < this.position) ?? 0));
    } else return false;
    return true;
  }

  /** Where frames belong to chapters, a button for each stands in place of Play. */
  offerChapters() {
    const names = [...new Set(this.timing.map(({ chapter }) => chapter).filter(Boolean))];
    this.toggle.hidden = names.length > 0;
    if (this.offered === (this.offered = names.join())) return;
    this.chapters.replaceChildren(...names.map((name) => button(name, () => this.playChapter(name))));
  }

  playChapter(name) {
    const isIts = ({ chapter }) => chapter === name;
    if (this.playing && isIts(this.timing[Math.ceil(this.position)])) return this.settle();
    const [first, last] = [this.timing.findIndex(isIts), this.timing.findLastIndex(isIts)];
    if (this.position < first || this.position >= last) this.position = first - 1;
    this.play(last, 1);
  }

  label() {
    const frame = Math.round(this.position);
    this.slider.value = frame;
    this.name.textContent = this.slider.ariaValueText = this.frames[frame]?.name ?? "";
    this.caption.textContent = this.timing[frame]?.caption ?? "";
    this.toggle.textContent = this.timing[Math.floor(this.position)]?.press ?? (this.playing ? _("Pause") : _("Play"));
    this.code.textContent = this.timing[frame]?.code ?? "";
    for (const each of this.chapters.children) each.ariaCurrent = each.textContent === this.timing[frame].chapter;
  }

  play(until = Infinity, speed = until > this.position + 1 ? 1 : 2.5) {
    if (until === Infinity && this.position >= this.last) this.position = 0;
    this.pause();
    this.until = until;
    let before = performance.now();
    const tick = () => {
      const [now, end] = [performance.now(), Math.min(until, this.last)];
      const next = this.timing[Math.min(Math.floor(this.position) + 1, this.last)];
      this.position = Math.min(end, this.position + (speed * Math.min(now - before, 300)) / 1000 / next.seconds);
      before = now;
      if (this.position >= end || !this.element.isConnected) return this.settle();
      this.label();
      this.paint();
      this.playing = requestAnimationFrame(tick);
    };
    this.playing = requestAnimationFrame(tick);
    this.label();
  }

  pause() {
    cancelAnimationFrame(this.playing);
    this.playing = 0;
  }

  jump(frame) {
    this.position = Math.max(0, Math.min(frame, this.last));
    this.settle();
  }

  settle() {
    this.pause();
    const [frame, setting] = [(this.position = Math.round(this.position)), this.setting];
    chosen[setting] = { frame, cue: this.cue };
    this.label();
    cancelAnimationFrame(this.painting);
    this.painting = requestAnimationFrame(this.paint);
    clearTimeout(this.reporting);
    const report = () => chosen[setting].cue === this.cue && this.report({ [setting]: frame });
    this.reporting = setTimeout(report, 400);
  }
}

/** The figure's traces at a position that may lie between two frames. */
export function tracesAt({ data, frames }, position) {
  const traces = data.map((trace) => ({ ...trace }));
  const [from, to] = [frames[Math.floor(position)], frames[Math.ceil(position)]];
  from?.traces.forEach((number, i) => {
    traces[number] = merged(traces[number], mixed(from.data[i], to.data[i], position % 1));
  });
  // Plotly removes the element of an empty label, and at the next redraw loses another one in its place.
  return traces.map((trace) => (trace.mode && trace.text ? { ...trace, text: trace.text.map((each) => each || " ") } : trace));
}

const isRecord = (value) => value?.constructor === Object;

function mixed(from, to, share) {
  if (!share) return from;
  if (typeof from === "number" && typeof to === "number") return from + share * (to - from);
  if (Array.isArray(from)) return from.map((item, i) => mixed(item, to[i], share));
  if (!isRecord(from)) return share < 0.5 ? from : to;
  return Object.fromEntries(Object.keys(from).map((key) => [key, key === "meta" ? from[key] : mixed(from[key], to[key], share)]));
}

function merged(base, changes) {
  const entries = Object.entries(changes).map(([key, v]) => [key, isRecord(v) ? merged(base?.[key], v) : v]);
  return { ...base, ...Object.fromEntries(entries) };
}
